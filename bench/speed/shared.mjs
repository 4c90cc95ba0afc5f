// What both srelay and SessionRelay offer, as commands and as calls inside a process.
import fs from 'node:fs'
import path from 'node:path'

import { command, confirmAll } from '../support/peer.mjs'
import { timed } from '../support/report.mjs'
import { SIDES } from './arena.mjs'
import { LIMITS } from './limits.mjs'

/** @typedef {import('./arena.mjs').Arena} Arena */

/** @param {Arena} arena */
export async function index(arena) {
  await arena.compare(arena.isLarge ? 1 : 3, (side) => {
    fs.rmSync(arena.live, { recursive: true, force: true })
    return { 'First index': timed(() => command(side, arena.root, ['init', '--yes', '--backfill', '3650d'])) }
  })
  const [theirs, ours] = SIDES.map((side) => fs.statSync(path.join(arena.base, side, 'relay.sqlite')).size)
  arena.note(LIMITS, { 'Library, MB': ours / 1e6, "Library, against SessionRelay's": ours / theirs })
  for (const side of SIDES) await arena.withLibrary(side, () => confirmAll(arena.root, side))
}

/** @param {Arena} arena */
export async function calls(arena) {
  await arena.compare(7, (side) => arena.probe('brief', side))
  const isSlow = (/** @type {string} */ kind) => arena.isLarge && ['common', 'question'].includes(kind)
  for (const [kind, queries] of Object.entries(arena.queries)) {
    await arena.compare(isSlow(kind) ? 1 : 5, (side) => arena.probe('search', side, { kind, queries: isSlow(kind) ? queries.slice(0, 5) : queries }))
  }
}

/** @param {Arena} arena */
export async function commands(arena) {
  const { root, queries } = arena
  await arena.compareCommand('`sync`, nothing new', () => ['sync'])
  const event = JSON.stringify({ cwd: root, session_id: 'bench', hook_event_name: 'SessionStart', source: 'startup' })
  const start = { ours: ['hook', 'session-start', '--host', 'claude-code'], theirs: ['decisions', '--json'] }
  await arena.compare(11, (side) => ({ 'Session-start hook, against `decisions --json`': timed(() => command(side, root, start[side], event)) }))
  for (const [kind, all] of Object.entries(queries)) {
    await arena.compareCommand(`\`search\`, ${kind}`, (round) => ['search', all[round], '--json'], 3)
  }

  const ids = await arena.sessionIds()
  /** @type {Record<string, (round: number) => string[]>} */
  const rest = {
    list: () => ['--json'],
    decisions: () => ['--json'],
    unresolved: () => ['--json'],
    status: () => ['--json'],
    stats: () => ['--json'],
    show: (round) => [ids[round], '--json'],
    related: (round) => [ids[round], '--json'],
    history: (round) => [arena.file(round)],
    confirm: (round) => [ids[round]],
    mode: () => ['full'],
    attach: (round) => [ids[round]],
    detach: () => [],
    scope: () => ['--reset'],
    team: () => ['log'],
    'watch --status': () => [],
    'semantic --status': () => [],
    'hook session-end': () => ['--id', 'bench'],
  }
  for (const [name, args] of Object.entries(rest)) {
    await arena.compareCommand(`\`${name}\``, (round) => [...name.split(' '), ...args(round)], 3)
  }
}

/**
 * The commands that change the library for good.
 * @param {Arena} arena
 */
export async function changes(arena) {
  const { root, base } = arena
  await arena.compare(1, (side) => ({ '`doctor`': timed(() => command(side, root, ['doctor'], '', [0, 1])) }))
  await arena.compare(3, (side) => {
    arena.addTurn()
    return { '`sync`, one new turn': timed(() => command(side, root, ['sync'])) }
  })
  await arena.compareCommand('`save`', (round) => ['save', 'going-on', '--tag', `tag${round}`], 3)

  const since = arena.size === 'samples' ? '2020-01-01' : new Date(Date.now() - 2 * 86_400_000).toISOString().slice(0, 10)
  const file = (/** @type {string} */ side) => path.join(base, `${side}.hop`)
  await arena.compareCommand('`export`, two days', (_, side) => ['export', '--since', since, '--output', file(side)], 1)
  await arena.compare(1, (side) => {
    const receiver = fs.mkdtempSync(path.join(base, 'receiver-'))
    fs.mkdirSync(path.join(receiver, '.git'))
    command(side, receiver, ['init', '--yes', '--backfill', 'none'])
    return { '`import` of that': timed(() => command(side, receiver, ['import', file('theirs')])) }
  })

  const ids = await arena.sessionIds()
  await arena.compareCommand('`archive`, one conversation', (round) => ['archive', '--sessions', ids[1 + round]], arena.isLarge ? 1 : 3)
  await arena.compare(arena.isLarge ? 1 : 3, (side, round) => ({
    '`forget`, the preview': timed(() => command(side, root, ['forget', ids[4 + round]])),
    '`forget --yes`': timed(() => command(side, root, ['forget', ids[4 + round], '--yes'])),
  }))
  await arena.compareCommand('`rebuild`', () => ['rebuild', '--force'], 1)
}
