// A throwaway machine with one project, for tests of the addon and the executable beside the real SessionRelay.
import { spawnSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

import srelay from '../../index.js'
import { executable, node22, sessionRelay, useHome } from '../../scripts/programs.mjs'

export { executable, node22, sessionRelay, srelay }

const realTemp = fs.realpathSync(os.tmpdir())

/** Points this process at a new home until the test ends. `root` is a repository that has no library yet. */
export function world(t, { name = '我的 shop' } = {}) {
  const base = fs.mkdtempSync(path.join(realTemp, 'srelay-test-'))
  const home = path.join(base, 'home')
  useHome(home)
  t.after(() => {
    srelay.close()
    const remove = () => fs.rmSync(base, { recursive: true, force: true, maxRetries: 10 })
    // Windows keeps a folder while a process is in it, and a server that the test started is ended after this.
    if (process.platform === 'win32') process.once('exit', remove).setMaxListeners(0)
    else remove()
  })
  const repository = (folder) => {
    fs.mkdirSync(path.join(base, folder, '.git'), { recursive: true })
    return path.join(base, folder)
  }
  const root = repository(name)
  let clock = Date.now() - 3_600_000

  /** A Claude Code record; `content` is a string or a list of blocks. */
  const record = (type, content, more = {}) => {
    const timestamp = new Date((clock += 1000)).toISOString()
    return { type, cwd: root, uuid: randomUUID(), timestamp, message: { role: type, content }, ...more }
  }
  const transcript = (id, cwd = root) => path.join(home, '.claude', 'projects', cwd.replace(/[^A-Za-z0-9]/g, '-'), `${id}.jsonl`)
  const append = (file, records) => {
    fs.mkdirSync(path.dirname(file), { recursive: true })
    fs.appendFileSync(file, records.map((line) => `${JSON.stringify(line)}\n`).join(''))
    return file
  }
  /** Adds turns to a conversation: the person's first, then the agent's, and so on. */
  const talk = (id, turns, cwd = root) =>
    append(transcript(id, cwd), turns.map((text, n) => record(n % 2 ? 'assistant' : 'user', text, { cwd, sessionId: id })))

  const runner = (program, lead) => (args, options = {}) => {
    const result = spawnSync(program, [...lead, ...args], { cwd: root, encoding: 'utf8', ...options })
    return Object.defineProperty(result, 'json', { get: () => JSON.parse(result.stdout) })
  }
  return { base, home, root, repository, record, transcript, append, talk, ours: runner(executable, []), theirs: runner(node22, [sessionRelay]) }
}

/** For `theirs`: SessionRelay misses Claude Code's folder for a path with anything but letters, digits and dashes. */
export const plainWorld = (t) => world(t, { name: 'shop' })
