// Installs the development tools if need be, builds the executable and the addon, and generates index.js and index.d.ts.
import fs from 'node:fs'
import path from 'node:path'

import { compile, typeDefDir } from './compile.mjs'
import { installTools, repository } from './run.mjs'

/** @param {string[]} parts */
const inRepository = (...parts) => path.join(repository, ...parts)

installTools()
compile()

const { generateTypeDef } = await import('@napi-rs/cli')
const notice = '// Generated from src/node by `npm run build`.\n'
const { dts, exports } = await generateTypeDef({ typeDefDir, cwd: repository, dtsHeader: notice })
const lines = exports.toSorted().map((name) => `exports.${name} = load('${name}')\n`)
// napi-derive keeps the opening of a doc comment's raw string if the comment has passed through a macro.
fs.writeFileSync(inRepository('index.d.ts'), dts.replace(/(\* )r#*" /g, '$1'))
fs.writeFileSync(inRepository('index.js'), `${notice}'use strict'\nconst { load } = require('./loader.js')\n\n${lines.join('')}`)
