// Agent-Session-Relay as a black box, installed from PyPI on first use under the git-ignored `.cache/`.
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

import { executable } from '../../scripts/programs.mjs'
import { repository } from '../../scripts/run.mjs'

/** @typedef {'0.1.0' | '0.8.1' | 'srelay'} Side */

/** Taken before anything moves to a throwaway home, where the user's pip settings would not be found. */
const env = { ...process.env }

/** The interpreter itself, since a version manager's shim would add its own time. The original does not run on Windows. */
export const python =
  process.platform === 'win32' ? '' : (spawnSync('python3', ['-c', 'import pip, sys; print(sys.executable)'], { encoding: 'utf8' }).stdout?.trim() ?? '')

/** @param {string} version */
function installed(version) {
  const folder = path.join(repository, '.cache', `agent-session-relay-${version}`)
  if (!fs.existsSync(path.join(folder, 'bin', 'relay'))) {
    execFileSync(python, ['-m', 'pip', 'install', '--quiet', '--upgrade', '--no-deps', '--target', folder, `agent-session-relay==${version}`], { env, stdio: 'pipe' })
  }
  return folder
}

/**
 * Our spelling of one of the original's command lines.
 * @param {string[]} words
 */
function ours(words) {
  const [first, second, ...rest] = words
  if (first === 'kiro') return second === 'hook' ? ['hook', ...rest, '--host', 'kiro'] : ['install', 'kiro', ...rest]
  return first === 'agent' ? words : ['review', ...words]
}

/**
 * A function that runs one of the original's command lines in `cwd`, with that side's program.
 * @param {Side} side
 * @param {string} cwd
 */
export function relay(side, cwd) {
  const folder = side === 'srelay' ? '' : installed(side)
  return (/** @type {string} */ line, input = '') => {
    const words = line.split(' ')
    const [program, args] = folder ? [python, [path.join(folder, 'bin', 'relay'), ...words]] : [executable, ours(words)]
    return spawnSync(program, args, { cwd, input, encoding: 'utf8', env: { ...process.env, PYTHONPATH: folder } })
  }
}

/**
 * Makes `cwd` a repository on `main` with one commit of `files`, and returns a function that runs Git there.
 * @param {string} cwd
 * @param {Record<string, string>} files
 */
export function repositoryWith(cwd, files) {
  const git = (/** @type {string[]} */ ...args) => execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' }).trimEnd()
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true })
    fs.writeFileSync(path.join(cwd, name), content)
  }
  git('init', '-q', '-b', 'main')
  for (const [key, value] of Object.entries({ 'user.name': 'Tester', 'user.email': 'tester@example.com', 'gc.auto': '0' })) git('config', key, value)
  git('add', '-A')
  git('commit', '-qm', 'First')
  return git
}
