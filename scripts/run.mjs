import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'

export const repository = fileURLToPath(new URL('..', import.meta.url))

/** `SRELAY_PROFILE=debug` builds and tests without optimisation, which is much quicker. */
export const profile = process.env.SRELAY_PROFILE === 'debug' ? 'debug' : 'release'

/** The user's own Node. Inside an npm script, `node` is the Node 22 that SessionRelay needs. */
export const userNode = process.env.npm_node_execpath ?? process.execPath

/**
 * Runs a program in the repository, and exits as it did if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 */
export function run(program, args, env = {}) {
  const { status, error } = spawnSync(program, args, { cwd: repository, stdio: 'inherit', env: { ...process.env, ...env } })
  if (error) console.error(`could not run ${program}: ${error.message}${program === 'cargo' ? '; install Rust 1.95 or later' : ''}`)
  if (status !== 0) process.exit(status ?? 1)
}
