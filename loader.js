// Finds this machine's binaries, and loads the addon. A published package has them in its platform's package, and a
// build from source has them in this folder. Neither looks in the other place.
// It is one file and calls `require` little, because each call costs about half a millisecond.
'use strict'
const fs = require('fs')
const path = require('path')

/** @param {string} file */
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'))

/** @type {{ name: string, version: string, optionalDependencies?: Record<string, string> }} */
const { name, version, optionalDependencies } = readJson(`${__dirname}/package.json`)

/**
 * @param {string} problem
 * @param {string} cure
 * @param {unknown} [cause]
 */
function failure(problem, cure, cause) {
  return Object.assign(new Error(`${name} ${problem}; ${cure}`, { cause }), { code: 'SRELAY_NO_ADDON' })
}

/** musl's file has several names, so this looks for glibc's. Node's report knows too, but takes longer than loading the addon. */
function isMusl() {
  if (fs.existsSync('/proc/self/maps')) return !/\/libc(\.so\.6|-2\.)/.test(fs.readFileSync('/proc/self/maps', 'utf8'))
  return !(/** @type {any} */ (process.report.getReport()).header.glibcVersionRuntime)
}

/** This machine, as the platform packages name it. */
function platformName() {
  const abi = process.platform === 'linux' ? (isMusl() ? '-musl' : '-gnu') : process.platform === 'win32' ? '-msvc' : ''
  return `${process.platform}-${process.arch}${abi}`
}

/**
 * @param {string} folder ends in a separator
 * @param {string} addon
 * @param {string} cure
 */
function binariesIn(folder, addon, cure) {
  return {
    folder,
    addon: folder + addon,
    executable: `${folder}srelay${process.platform === 'win32' ? '.exe' : ''}`,
    /**
     * @param {string} what
     * @param {Error} cause
     */
    broken: (what, cause) => failure(`cannot ${what} (${cause.message.split(/\r?\n/)[0]})`, cure, cause),
  }
}

function locate() {
  if (!optionalDependencies) {
    const cure = `it is built from source, so run \`npm run build\` in its checkout, or install it with scripts allowed`
    return binariesIn(`${__dirname}/`, 'srelay.node', cure)
  }
  const platform = platformName()
  const wanted = `${name}-${platform}`
  if (!(wanted in optionalDependencies)) {
    throw failure(`has no binaries for ${platform}`, 'install it from its Git repository, which builds them with Rust')
  }
  const cure = `run \`npm install ${wanted}@${version}\` where it is installed`
  let file
  try {
    file = require.resolve(`${wanted}/package.json`)
  } catch (cause) {
    const why = 'optional dependencies were left out, or it was installed for another system'
    throw failure(`lacks its package ${wanted} (${why})`, cure, cause)
  }
  const found = readJson(file).version
  if (found !== version) throw failure(`is version ${version}, but ${file} is ${found}`, cure)
  return binariesIn(file.slice(0, -'package.json'.length), `srelay.${platform}.node`, cure)
}

/** @returns {Record<string, (...args: unknown[]) => unknown>} */
function openAddon() {
  const { addon: file, broken } = locate()
  const opened = { exports: {} }
  try {
    process.dlopen(opened, path.toNamespacedPath(file))
  } catch (cause) {
    throw broken('load its addon', /** @type {Error} */ (cause))
  }
  return opened.exports
}

/** @type {ReturnType<typeof openAddon> | undefined} */
let addon

/**
 * Node-API rejects an argument of the wrong type before our code runs, and with a code of its own.
 * @param {string} name
 * @param {Error & { code?: string }} error
 */
function withStableCode(name, error) {
  if (error?.code?.startsWith?.('SRELAY_')) return error
  const message = `${name}() was given an argument of the wrong type (${error?.message}); see index.d.ts`
  return Object.assign(new TypeError(message, { cause: error }), { code: 'SRELAY_BAD_INPUT' })
}

/**
 * @param {string} name
 * @returns {(...args: unknown[]) => unknown} the addon's function of that name
 */
function load(name) {
  const native = (addon ??= openAddon())[name]
  return (...args) => {
    try {
      return native(...args)
    } catch (thrown) {
      const error = withStableCode(name, /** @type {Error} */ (thrown))
      if (name.endsWith('Async')) return Promise.reject(error)
      throw error
    }
  }
}

module.exports = { load, locate, platformName }
