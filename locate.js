// Where this machine's addon and executable are. A published package has them in its platform's package, and a build
// from source has them in this folder. Neither looks in the other place.
'use strict'
const fs = require('fs')

/** @type {{ name: string, version: string, optionalDependencies?: Record<string, string> }} */
const manifest = require('./package.json')
const { name, version, optionalDependencies } = manifest

/**
 * @param {string} problem
 * @param {string} cure
 * @param {unknown} [cause]
 */
function failure(problem, cure, cause) {
  return Object.assign(new Error(`${name} ${problem}; ${cure}`, { cause }), { code: 'SRELAY_NO_ADDON' })
}

/** Node's report knows too, but takes longer than loading the addon. */
function isMusl() {
  if (fs.existsSync('/proc/self/maps')) return fs.readFileSync('/proc/self/maps', 'utf8').includes('/ld-musl-')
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
  const found = require(file).version
  if (found !== version) throw failure(`is version ${version}, but ${file} is ${found}`, cure)
  return binariesIn(file.slice(0, -'package.json'.length), `srelay.${platform}.node`, cure)
}

module.exports = { locate, platformName }
