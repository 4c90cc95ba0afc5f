#!/usr/bin/env node
// Copies this machine's engine to the one folder where the executable, the addon and every host look for it.
'use strict'
const fs = require('fs')
const os = require('os')
const path = require('path')

const name = `srelay-embed${process.platform === 'win32' ? '.exe' : ''}`
const folder = path.resolve(process.env.SRELAY_REGISTRY_DIR?.trim() || path.join(os.homedir(), '.sessionrelay-registry'), 'bin')

try {
  // Packing puts the main package's loader.js here, and it finds the platform package of whichever it is in.
  const source = path.join(require(`${__dirname}/loader.js`).locate().folder, name)
  const draft = path.join(folder, `.${name}-${process.pid}`)
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
  try {
    fs.copyFileSync(source, draft)
    fs.renameSync(draft, path.join(folder, name))
  } finally {
    fs.rmSync(draft, { force: true })
  }
  console.log(`Installed ${path.join(folder, name)}. Next, in a project: srelay semantic enable`)
} catch (error) {
  const { code, message } = /** @type {NodeJS.ErrnoException} */ (error)
  console.error(`srelay: ${message}${code === 'EPERM' ? '; if the engine is in use, close your hosts and try again' : ''}`)
  process.exitCode = 1
}
