// Installs the development tools if need be, builds the executable and the addon, and generates index.js and index.d.ts.
import fs from 'node:fs'
import path from 'node:path'

import { profile, repository, run, userNode } from './run.mjs'

/** @param {string[]} parts */
const inRepository = (...parts) => path.join(repository, ...parts)
/** @param {string} file */
const changedAt = (file) => fs.statSync(inRepository(file), { throwIfNoEntry: false })?.mtimeMs ?? 0

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  const npm = process.env.npm_execpath
  const args = ['ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error']
  run(npm ? userNode : 'npm', npm ? [npm, ...args] : args)
}

const target = path.resolve(repository, process.env.CARGO_TARGET_DIR ?? 'target')
const typeDefDir = path.join(target, profile, 'napi-types')
const flags = profile === 'release' ? ['--release'] : []
fs.mkdirSync(typeDefDir, { recursive: true })
run('cargo', ['build', ...flags])
run('cargo', ['rustc', '--lib', '--crate-type=cdylib', '--no-default-features', '--features=node', ...flags], {
  NAPI_TYPE_DEF_TMP_FOLDER: typeDefDir,
})

const library = process.platform === 'win32' ? 'srelay.dll' : `libsrelay.${process.platform === 'darwin' ? 'dylib' : 'so'}`
// Overwriting a loaded addon in place would crash the process that has it.
fs.rmSync(inRepository('srelay.node'), { force: true })
fs.copyFileSync(path.join(target, profile, library), inRepository('srelay.node'))

const { generateTypeDef } = await import('@napi-rs/cli')
const notice = '// Generated from src/node by `npm run build`.\n'
const { dts, exports } = await generateTypeDef({ typeDefDir, cwd: repository, dtsHeader: notice })
const lines = exports.toSorted().map((name) => `exports.${name} = load('${name}')\n`)
// napi-derive keeps the opening of a doc comment's raw string if the comment has passed through a macro.
fs.writeFileSync(inRepository('index.d.ts'), dts.replace(/(\* )r#*" /g, '$1'))
fs.writeFileSync(inRepository('index.js'), `${notice}'use strict'\nconst load = require('./loader.js')\n\n${lines.join('')}`)
