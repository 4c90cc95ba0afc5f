#!/usr/bin/env node
// The `srelay` command of the npm package: runs this machine's executable, and ends as that does.
'use strict'
const { spawn } = require('child_process')

const args = process.argv.slice(2)

/** @param {Error & { code?: string }} error */
function fail({ code, message }) {
  if (args.includes('--json')) console.log(JSON.stringify({ ok: false, error: { code, message } }))
  else console.error(`srelay: ${message}`)
  process.exitCode = 1
}

/** @param {ReturnType<typeof import('../loader.js').locate>} binaries */
function launch({ executable, broken }) {
  let child
  const failed = (/** @type {any} */ cause) => fail(broken('run its executable', cause))
  try {
    child = spawn(executable, args, { stdio: 'inherit' })
  } catch (cause) {
    return failed(cause)
  }
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    // On Windows the console tells the child itself, and kill() would not let it finish.
    process.on(signal, () => process.platform === 'win32' || child.kill(signal))
  }
  child.on('error', failed).on('exit', (code, signal) => {
    process.exitCode = code ?? 1
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal)
  })
}

try {
  launch(require('../loader.js').locate())
} catch (error) {
  fail(/** @type {Error} */ (error))
}
