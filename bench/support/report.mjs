import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

import { shared } from '../../scripts/programs.mjs'

const temp = fs.realpathSync(os.tmpdir())

/**
 * A folder that is removed when the process ends.
 * @returns {string}
 */
export function scratchFolder() {
  const folder = fs.mkdtempSync(path.join(temp, 'srelay-bench-'))
  process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }))
  return folder
}

/**
 * A file among other people's data, without which the benchmark cannot run.
 * @param {string} name
 */
export function sharedFile(name) {
  const file = path.join(shared, name)
  if (fs.existsSync(file)) return file
  console.error(`${file} is missing; put the shared folder beside the repository, or name it in SRELAY_SHARED`)
  process.exit(1)
}

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

/**
 * Milliseconds that `work` took.
 * @param {() => unknown} work
 */
export function timed(work) {
  const start = performance.now()
  work()
  return performance.now() - start
}

/** @param {() => Promise<unknown>} work */
export async function timedAsync(work) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** @param {(string | number)[]} cells */
export const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`)

/**
 * Starts a Markdown table.
 * @param {string} title
 * @param {string[]} columns
 */
export function printHeading(title, ...columns) {
  console.log(`\n${title}\n`)
  printRow(...columns)
  console.log(`|${'---|'.repeat(columns.length)}`)
}
