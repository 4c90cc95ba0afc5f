// Times srelay beside SessionRelay 0.5.1 on a generated history, and prints the ratios.
//   npm run bench [-- --sessions 50,500,5000] [--seed N] [--only TEXT]
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'

import { node22, useHome } from '../scripts/programs.mjs'
import { command, confirmAll } from './support/peer.mjs'
import { median, printHeading, printRow, scratchFolder, sharedFile, timed } from './support/report.mjs'

/** @typedef {import('./support/peer.mjs').Side} Side */

const { values: flags } = parseArgs({
  options: { sessions: { type: 'string', default: '500' }, seed: { type: 'string', default: '1' }, only: { type: 'string', default: '' } },
})
const PROBE = fileURLToPath(new URL('support/probe.mjs', import.meta.url))
/** @type {Side[]} */
const SIDES = ['theirs', 'ours']

/** @param {number} sessions */
function compareAt(sessions) {
  const base = scratchFolder()
  const made = execFileSync(node22, [sharedFile('tools/make-corpus.mjs'), base, String(sessions), flags.seed], { encoding: 'utf8' })
  const [root, live] = [path.join(base, 'shop'), path.join(base, 'shop', '.sessionrelay')]
  /** @type {Record<string, string[]>} */
  const queries = JSON.parse(fs.readFileSync(path.join(base, 'queries.json'), 'utf8'))
  const rounds = sessions > 1000 ? 3 : 7
  useHome(path.join(base, 'home'))

  /**
   * Each side has a library of its own, moved into the project for its turn.
   * @template T
   * @param {Side} side
   * @param {() => T} work
   */
  function withLibrary(side, work) {
    const parked = path.join(base, side)
    if (fs.existsSync(parked)) fs.renameSync(parked, live)
    const result = work()
    fs.renameSync(live, parked)
    return result
  }

  /**
   * Measures the sides by turns, so that other load on the machine falls on both, and prints the medians.
   * @param {string[]} names a row for each number that `measure` gives
   * @param {(side: Side, round: number) => number[]} measure
   */
  function compare(names, measure, times = rounds) {
    if (!['First index', ...(names.some((name) => name.includes(flags.only)) ? names : [])].includes(names[0])) return
    const results = Array.from({ length: times }, (_, round) => SIDES.map((side) => withLibrary(side, () => measure(side, round))))
    for (const [row, name] of names.entries()) {
      const [theirs, ours] = SIDES.map((_, side) => median(results.map((round) => round[side][row])))
      printRow(name, ...[theirs, ours].map((ms) => Number(ms.toPrecision(3))), `${(theirs / ours).toFixed(1)}x`)
    }
  }

  /** @type {(name: string, args: (round: number) => string[]) => void} */
  const compareCommand = (name, args) => compare([name], (side, round) => [timed(() => command(side, root, args(round)))])
  /** @type {(side: Side, ...args: string[]) => number[]} */
  const probe = (side, ...args) => JSON.parse(execFileSync(node22, [PROBE, side, root, ...args], { encoding: 'utf8' }))

  printHeading(`${made.trim()}; seed ${flags.seed}`, 'Work', 'SessionRelay, ms', 'srelay, ms', 'Ratio')
  const firstIndex = (/** @type {Side} */ side) => {
    fs.rmSync(live, { recursive: true, force: true })
    return [timed(() => command(side, root, ['init', '--yes']))]
  }
  compare(['First index'], firstIndex, sessions > 1000 || flags.only ? 1 : 3)
  const sizes = SIDES.map((side) => fs.statSync(path.join(base, side, 'relay.sqlite')).size / 1e6)
  withLibrary('theirs', () => confirmAll(root))

  compareCommand('`sync`, nothing new', () => ['sync'])
  const event = JSON.stringify({ cwd: root, session_id: 'bench', hook_event_name: 'SessionStart', source: 'startup' })
  const start = { ours: ['hook', 'session-start', '--host', 'claude-code'], theirs: ['decisions', '--json'] }
  compare(['Session-start hook, against `decisions --json`'], (side) => [timed(() => command(side, root, start[side], event))])
  compare(['First `brief()`', 'Later `brief()`'], (side) => probe(side, 'brief'))
  for (const [kind, all] of Object.entries(queries)) {
    compare([`\`search()\`, ${kind}`], (side) => probe(side, 'search', JSON.stringify(sessions > 1000 ? all.slice(0, 9) : all)), sessions > 1000 ? 1 : 3)
  }
  for (const [kind, all] of Object.entries(queries)) compareCommand(`\`search\`, ${kind}`, (round) => ['search', all[round], '--json'])

  /** @type {{ id: string }[]} */
  const listed = JSON.parse(withLibrary('ours', () => command('ours', root, ['list', '--json']))).sessions
  for (const name of ['list', 'decisions', 'unresolved', 'status']) compareCommand(`\`${name}\``, () => [name, '--json'])
  for (const name of ['show', 'related']) compareCommand(`\`${name}\``, (round) => [name, listed[round].id, '--json'])
  compareCommand('`history`', (round) => ['history', `src/cache/${queries.question[round].split(' ').at(-1)}.ts`])
  compareCommand('`confirm`', (round) => ['confirm', listed[round].id])
  console.log(`\nLibrary after the first index: SessionRelay ${sizes[0].toFixed(1)} MB, srelay ${sizes[1].toFixed(1)} MB (${(sizes[1] / sizes[0]).toFixed(2)}x)`)
  fs.rmSync(base, { recursive: true })
}

console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${process.platform}, load ${os.loadavg()[0].toFixed(1)}`)
for (const sessions of flags.sessions.split(',')) compareAt(Number(sessions))
