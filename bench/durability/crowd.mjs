// Many processes on one library.
import assert from 'node:assert/strict'
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'

import { executable, node22, sessionRelay } from '../../scripts/programs.mjs'
import { Project, srelay } from './project.mjs'

const run = promisify(execFile)
const worker = fileURLToPath(new URL('worker.mjs', import.meta.url))

/**
 * Waits for all, so that no process outlives another's failure.
 * @template T
 * @param {Promise<T>[]} runs
 */
const all = async (runs) => (await Promise.allSettled(runs), Promise.all(runs))

/**
 * Eight processes write and read beside SessionRelay's daemon. Returns the milliseconds that each brief took.
 * @param {{ base: string, rounds: number }} options
 */
export async function besideTheDaemon({ base, rounds }) {
  const project = Project.within(base)
  project.talk('first', 2)
  project.theirs(['init', '--yes'])
  const daemon = spawn(node22, [sessionRelay, 'watch', '--foreground'], { cwd: project.root, stdio: 'ignore' })
  const ended = once(daemon, 'exit')
  /** @type {number[]} */
  const briefs = []
  try {
    // Only the daemon can have captured this.
    project.talk('second', 2)
    while (daemon.exitCode === null && !project.stored().has('second')) await setTimeout(50)
    const work = async (/** @type {string} */ name) => {
      const result = JSON.parse((await run(process.execPath, [worker, project.base, name, String(rounds)])).stdout)
      project.said.set(name, result.said)
      briefs.push(...result.briefs)
    }
    await all(Array.from({ length: 8 }, (_, n) => work(`worker${n}`)))
    assert.equal(daemon.exitCode, null, 'the daemon has stopped')
  } finally {
    daemon.kill()
    await ended
  }
  project.assertWhole()
  assert.equal(srelay.list(project.root, { source: 'note' }).length, 8 * rounds)
  assert.equal(srelay.decisions(project.root, { source: 'note' }).length, 8 * rounds)
  return briefs
}

/**
 * Two first-time `init` calls at once both succeed, and leave one library.
 * @param {string} base
 */
export async function racingInits(base) {
  const project = Project.within(base)
  project.talk('first', 4)
  const results = await all([1, 2].map(() => run(executable, ['init', '--json'], { cwd: project.root })))
  assert.equal(results.filter(({ stdout }) => JSON.parse(stdout).created).length, 1)
  assert.deepEqual(fs.readdirSync(project.memory).filter((name) => name.startsWith('new-') || name.startsWith('.tmp')), [])
  assert.ok(JSON.parse(fs.readFileSync(path.join(project.memory, 'config.json'), 'utf8')).identity.project_id)
  project.assertWhole()
}
