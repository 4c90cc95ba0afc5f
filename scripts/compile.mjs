// Builds the binaries for this machine, and puts them at the top of the package, where loader.js looks.
import fs from 'node:fs'
import path from 'node:path'

import { profile, repository, run, targetFolder } from './run.mjs'

export const ADDON_ARGUMENTS = ['--lib', '--crate-type=cdylib', '--no-default-features', '--features=node']

export const typeDefDir = path.join(targetFolder, profile, 'napi-types')

/**
 * @param {string} name
 * @param {string} system
 */
export const executableName = (name, system) => (system === 'win32' ? `${name}.exe` : name)

/**
 * The binaries that cargo has left in `folder`.
 * @param {string} folder
 * @param {string} system as `process.platform` names it
 */
export function binariesIn(folder, system) {
  const library = system === 'win32' ? 'srelay.dll' : `libsrelay.${system === 'darwin' ? 'dylib' : 'so'}`
  return { addon: path.join(folder, library), executable: path.join(folder, executableName('srelay', system)) }
}

/** @typedef {ReturnType<typeof binariesIn>} Binaries */

/**
 * @param {Binaries} binaries
 * @param {string} folder
 * @param {string} addonName
 */
export function place({ addon, executable }, folder, addonName = 'srelay.node') {
  fs.mkdirSync(folder, { recursive: true })
  for (const source of [addon, executable]) {
    const file = path.join(folder, source === addon ? addonName : path.basename(source))
    // Overwriting a loaded binary in place would crash the process that has it.
    fs.rmSync(file, { force: true })
    fs.copyFileSync(source, file)
  }
}

export function compile() {
  const flags = profile === 'release' ? ['--release'] : []
  fs.mkdirSync(typeDefDir, { recursive: true })
  run('cargo', ['build', ...flags])
  run('cargo', ['rustc', ...ADDON_ARGUMENTS, ...flags], { NAPI_TYPE_DEF_TMP_FOLDER: typeDefDir })
  place(binariesIn(path.join(targetFolder, profile), process.platform), repository)
}
