'use strict'
const binaries = require('./locate.js').locate()

/** @type {Record<string, (...args: unknown[]) => unknown>} */
let addon
try {
  addon = require(binaries.addon)
} catch (cause) {
  throw binaries.broken('load its addon', /** @type {Error} */ (cause))
}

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
module.exports = function load(name) {
  const native = addon[name]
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
