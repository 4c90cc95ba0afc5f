// Times `hook log-tool` against a bare Node start, and the handoff commands in a small and a large library.
//   npm run bench:handoff [-- --packages 100,10000] [--rounds 41]
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { parseArgs } from 'node:util'

import srelay from '../index.js'
import { useHome } from '../scripts/programs.mjs'
import { command } from './support/peer.mjs'
import { median, printHeading, printRow, scratchFolder, timed } from './support/report.mjs'

const { values: flags } = parseArgs({
  options: { packages: { type: 'string', default: '100,10000' }, rounds: { type: 'string', default: '41' } },
})
const FILES = ['src/api/routes.ts', 'src/api/auth.ts', 'src/store.rs', 'docs/design.md', 'README.md']
const base = scratchFolder()
useHome(path.join(base, 'home'))

/**
 * A package with every part. All are made today, which is the worst case for `orient`.
 * @param {number} n
 * @returns {import('../index.js').DepositInput}
 */
const input = (n) => ({
  title: `Move service ${n} to the new queue`,
  description: `Consumers of service ${n} now acknowledge after the write, and retries are capped.`,
  decisions: [`Service ${n} retries at most five times`, `Service ${n} keeps its own dead-letter queue`],
  openQuestions: [`Who is paged when service ${n} falls behind?`],
  handoffNote: `Run the replay test of service ${n} first.`,
  contextSnapshot: {
    session_shape: { files: FILES.length, lines: 200 * FILES.length, dominant_categories: ['source-code'] },
    files: FILES.map((file) => ({ path: file, role: 'edit', category: 'source-code', lines: 200, why: 'changed' })),
    heavyweights: { biggest: [], most_touched: [], stale: [] },
    category_totals: { 'source-code': 200 * FILES.length },
  },
})

/** @param {number} packages */
function project(packages) {
  const root = path.join(base, `shop-${packages}`)
  for (const file of [...FILES, '.git/HEAD']) {
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true })
    fs.writeFileSync(path.join(root, file), 'a line of the file\n'.repeat(200))
  }
  srelay.init(root)
  for (let n = 0; n < packages; n++) srelay.deposit(root, input(n))
  return root
}

/**
 * The median milliseconds of each, taken in turns so that both meet the same machine.
 * @param {(() => unknown)[]} works
 */
function race(...works) {
  const rounds = Array.from({ length: Number(flags.rounds) }, () => works.map(timed))
  return works.map((_, n) => median(rounds.map((round) => round[n])))
}

/**
 * @param {string} name
 * @param {number[]} times
 * @param {(ratio: number) => boolean} meets
 */
function printRatio(name, [first, second], meets) {
  printRow(name, first.toFixed(2), second.toFixed(2), (second / first).toFixed(2), meets(second / first) ? 'met' : 'missed')
}

const sizes = flags.packages.split(',').map(Number)
const roots = sizes.map(project)

const event = JSON.stringify({ session_id: 'bench', cwd: roots[1], tool_name: 'Read', tool_input: { file_path: FILES[0] } })
const hook = () => command('ours', roots[1], ['hook', 'log-tool'], event)
const bareNode = () => spawnSync(process.execPath, ['-e', '0'], { input: event })
printHeading(`A hook, against Node ${process.version}`, 'Measure', 'Hook, ms', 'Bare Node, ms', 'Ratio', 'At least 5')
printRatio('`hook log-tool`', race(hook, bareNode), (ratio) => ratio >= 5)
if (srelay.context(roots[1], 'bench').files.length !== 1) throw new Error('the hook logged nothing')

const snapshot = path.join(base, 'snapshot.json')
fs.writeFileSync(snapshot, JSON.stringify(input(0).contextSnapshot))
const deposit = ['deposit', '--title', 'More', '--decisions', 'One', '--handoff', 'Go on', '--context-snapshot', snapshot]
/** @type {Record<string, (root: string) => unknown>} */
const measures = {
  '`srelay pull --latest`': (root) => command('ours', root, ['pull', '--latest']),
  '`srelay orient`': (root) => command('ours', root, ['orient']),
  '`srelay brief`': (root) => command('ours', root, ['brief']),
  '`pull()`, latest': (root) => srelay.pull(root, { latest: true }),
  '`orient()`': (root) => srelay.orient(root),
  '`srelay deposit`': (root) => command('ours', root, deposit),
  '`deposit()`': (root) => srelay.deposit(root, input(-1)),
}
printHeading('By the number of packages', 'Measure', ...sizes.map((size) => `${size}, ms`), 'Ratio', 'At most 2')
for (const [name, measure] of Object.entries(measures)) {
  printRatio(name, race(...roots.map((root) => () => measure(root))), (ratio) => ratio <= 2)
}
srelay.close()
