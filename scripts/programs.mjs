// The programs that tests, benchmarks and the demo run, and a home for them that is not the user's.
import fs from 'node:fs'
import path from 'node:path'

import { profile, repository, targetFolder } from './run.mjs'

const suffix = process.platform === 'win32' ? '.exe' : ''

export const executable = path.join(targetFolder, profile, `srelay${suffix}`)
export const engine = path.join(targetFolder, profile, `srelay-embed${suffix}`)
export const node22 = path.join(repository, 'node_modules', 'node', 'bin', `node${suffix}`)
export const sessionRelay = path.join(repository, 'node_modules', '@ewanjasper', 'sessionrelay', 'dist', 'srelay.js')

/** Other people's samples and data, which lie beside the repository if they are there at all. */
export const shared = path.resolve(repository, process.env.SRELAY_SHARED ?? '../shared')

const CLIENT_VARIABLES = /^(SRELAY_(?!PROFILE|SHARED|TEST)|CLAUDE_|CODEX_|DSH_|ZCODE_|QODER|TRAE|XDG_CONFIG_HOME$)/

/**
 * Points this process and its children at `home`, so that nothing of the user's is read or written.
 * @param {string} home
 */
export function useHome(home) {
  const temp = path.join(home, 'tmp')
  fs.mkdirSync(temp, { recursive: true })
  for (const name of Object.keys(process.env).filter((name) => CLIENT_VARIABLES.test(name))) delete process.env[name]
  const folders = { HOME: home, USERPROFILE: home, APPDATA: path.join(home, 'AppData', 'Roaming'), TMPDIR: temp, TMP: temp, TEMP: temp }
  // VITEST keeps SessionRelay from leaving a daemon behind.
  Object.assign(process.env, folders, { VITEST: '1' })
}
