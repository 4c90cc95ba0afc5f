// Times the review commands beside Agent-Session-Relay 0.1.0 and 0.8.1. The three take turns at every step.
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { parseArgs } from 'node:util'

import { useHome } from '../scripts/programs.mjs'
import { median, printHeading, printRow, scratchFolder, timed } from './support/report.mjs'
import { python, relay, repositoryWith } from './support/review-peer.mjs'

const { values } = parseArgs({ options: { files: { type: 'string', default: '4,20000' }, rounds: { type: 'string', default: '5' } } })
/** @type {import('./support/review-peer.mjs').Side[]} */
const SIDES = ['0.1.0', '0.8.1', 'srelay']
const TOOL_CALL = JSON.stringify({ tool_name: 'execute_bash', tool_input: { command: 'cd src && npm test 2>&1 | tail -n 20' } })

if (!python) throw new Error('the original needs python3 with pip, on Linux or macOS')
const scratch = scratchFolder()
useHome(path.join(scratch, 'home'))

/** @param {number} number */
const nameOf = (number) => `folder${Math.floor(number / 100)}/file${number}.txt`

/**
 * Each side's times for each step, in a repository of its own with `count` files, of which four change.
 * @param {number} count
 */
async function measure(count) {
  const lines = (/** @type {number} */ file) => Array.from({ length: 50 }, (_, line) => `line ${line} of file ${file}\n`).join('')
  const files = Object.fromEntries(Array.from({ length: count }, (_, number) => [nameOf(number), lines(number)]))
  const changed = [0, 1, 2, 3].map((quarter) => nameOf(Math.floor((count * quarter) / 4)))
  const desks = SIDES.map((side) => {
    const cwd = path.join(scratch, `${side}-${count}`)
    return { side, cwd, git: repositoryWith(cwd, files), run: relay(side, cwd) }
  })
  // Git reads a file again for as long as it is as new as the index.
  await setTimeout(1100)

  /** @type {Map<string, Record<string, number[]>>} */
  const times = new Map()
  const git = (/** @type {string[]} */ ...args) => desks.forEach((desk) => desk.git(...args))
  const edit = () => desks.forEach(({ cwd }) => changed.forEach((name) => fs.appendFileSync(path.join(cwd, name), `${Math.random()}\n`)))
  /**
   * @param {string} line
   * @param {{ label?: string, input?: string, isNew?: boolean }} [how] `isNew` if 0.1.0 does not have it
   */
  const step = (line, { label = `\`${line.replace('kiro hook ', '')}\``, input = '', isNew = false } = {}) => {
    for (const { side, run, git: own } of desks.filter((desk) => !isNew || desk.side !== '0.1.0')) {
      // As an editor does all the time. It spares the original reading files whose cached state it has thrown away.
      own('status', '--short')
      const time = timed(() => {
        const { status, stderr } = run(line, input)
        if (status !== 0) throw new Error(`${side}: ${line}: ${stderr}`)
      })
      const row = times.get(label) ?? {}
      if (label) times.set(label, { ...row, [side]: [...(row[side] ?? []), time] })
    }
  }

  for (let round = 0; round < Number(values.rounds); round++) {
    step('kiro install --global --force', { label: '`install kiro`' })
    step('kiro hook pre-tool-use', { label: '`pre-tool-use`, no review', input: TOOL_CALL })
    step('start')
    edit()
    git('add', ...changed.slice(0, 2))
    step('kiro hook prompt-submit')
    step('kiro hook pre-tool-use', { input: TOOL_CALL })
    for (const question of ['status', 'diff reviewed', 'diff human', 'diff pending']) step(`agent ${question}`)
    for (const question of ['diff session --stat', 'git log -3']) step(`agent ${question}`, { isNew: true })
    edit()
    step('kiro hook agent-stop')
    git('add', ...changed.slice(0, 2))
    for (const line of ['status --json', 'list --json', 'suspend', 'resume']) step(line)
    step('message -m Done', { isNew: true })
    git('add', '-A')
    step('finish -m Done')
    git('switch', '-q', 'main')
    step('start', { label: '' })
    edit()
    step('abort', { input: 'abort\npreserve and abort\n' })
  }
  return times
}

const counts = values.files.split(',').map(Number)
/** @type {Awaited<ReturnType<typeof measure>>[]} */
const results = []
for (const count of counts) results.push(await measure(count))

const columns = counts.flatMap((count) => [`${count.toLocaleString('en')} files: 0.1.0 / 0.8.1 / srelay, ms`, 'Ratio'])
printHeading(`Medians of ${values.rounds}; the ratio is to the faster of the two releases`, 'Command', ...columns)
for (const label of results[0].keys()) {
  const cells = results.flatMap((times) => {
    const medians = SIDES.map((side) => median(times.get(label)?.[side] ?? [Infinity]))
    const shown = medians.map((ms) => (ms === Infinity ? '–' : ms.toFixed(ms < 10 ? 1 : 0)))
    return [shown.join(' / '), `${(Math.min(medians[0], medians[1]) / medians[2]).toFixed(1)}x`]
  })
  printRow(label, ...cells)
}
