// Times every feature through each of its interfaces, beside SessionRelay 0.5.1 where that has it, and prints the tables.
//   npm run bench [-- --sessions samples,50,500,5000] [--seed N] [--only index,calls,commands,mcp,own,limits,changes] [--keep FOLDER]
// `--keep` leaves the histories and libraries in FOLDER, and uses those that are there.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { parseArgs } from 'node:util'

import { Arena } from './speed/arena.mjs'
import { limits } from './speed/limits.mjs'
import { mcp } from './speed/mcp.mjs'
import { own } from './speed/own.mjs'
import { calls, changes, commands, index } from './speed/shared.mjs'
import { Tables } from './speed/tables.mjs'
import { scratchFolder } from './support/report.mjs'

/** In this order, since the last ones spoil the library. */
const PARTS = { index, calls, commands, mcp, own, limits, changes }

const { values: flags } = parseArgs({
  options: {
    sessions: { type: 'string', default: '500' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string', default: Object.keys(PARTS).join() },
    keep: { type: 'string' },
  },
})

console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${process.platform}, load ${os.loadavg()[0].toFixed(1)}, seed ${flags.seed}`)
const [sizes, wanted] = [flags.sessions.split(','), flags.only.split(',')]
const [tables, folder] = [new Tables(sizes), path.resolve(flags.keep ?? scratchFolder())]
for (const size of sizes) {
  const arena = new Arena(path.join(folder, `history-${size}`), size, flags.seed, tables)
  for (const [name, part] of Object.entries(PARTS)) {
    if (wanted.includes(name) || (part === index && !arena.isIndexed)) await part(arena)
  }
  if (!flags.keep) fs.rmSync(arena.base, { recursive: true })
}
tables.print()
