import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

export const repository = fileURLToPath(new URL('..', import.meta.url))
export const targetFolder = path.resolve(repository, process.env.CARGO_TARGET_DIR ?? 'target')

/** `SRELAY_PROFILE=debug` builds and tests without optimisation, which is much quicker. */
export const profile = process.env.SRELAY_PROFILE === 'debug' ? 'debug' : 'release'

/** The user's own Node. Inside an npm script, `node` is the Node 22 that SessionRelay needs. */
export const userNode = process.env.npm_node_execpath ?? process.execPath

/**
 * Runs a program in the repository, and exits as it did if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function run(program, args, env = {}) {
  const { status, error } = spawnSync(program, args, { cwd: repository, stdio: 'inherit', env: { ...process.env, ...env } })
  if (error) console.error(`could not run ${program}: ${error.message}${program === 'cargo' ? '; install Rust 1.95 or later' : ''}`)
  if (status !== 0) process.exit(status ?? 1)
}

/**
 * What a program prints when run in the repository. Throws if it fails.
 * @param {string} program
 * @param {string[]} args
 */
export const output = (program, args) => execFileSync(program, args, { cwd: repository, encoding: 'utf8', maxBuffer: Infinity }).trim()

/** The program and first arguments that run npm. On Windows `npm` itself is a batch file, which needs a shell. */
export const npm = process.env.npm_execpath?.endsWith('npm-cli.js')
  ? [userNode, process.env.npm_execpath]
  : process.platform === 'win32'
    ? [userNode, path.join(userNode, '..', 'node_modules', 'npm', 'bin', 'npm-cli.js')]
    : ['npm']

/** Installs the development tools, unless those of the lock file are there. */
export function installTools() {
  const changedAt = (/** @type {string} */ file) => fs.statSync(path.join(repository, file), { throwIfNoEntry: false })?.mtimeMs ?? 0
  if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
    run(npm[0], [...npm.slice(1), 'ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'])
  }
}

/** The repository's files, committed or not, without the ignored ones. */
export function sourceFiles() {
  const listed = output('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']).split('\0')
  return listed.filter((file) => file && fs.existsSync(path.join(repository, file)))
}

/**
 * Copies a file or a folder. On Windows, Node 22's own `cpSync` garbles a path that is not ASCII.
 * @param {string} source
 * @param {string} destination
 */
export function copy(source, destination) {
  if (fs.statSync(source).isDirectory()) {
    for (const name of fs.readdirSync(source)) copy(path.join(source, name), path.join(destination, name))
  } else {
    fs.mkdirSync(path.dirname(destination), { recursive: true })
    fs.copyFileSync(source, destination)
  }
}
