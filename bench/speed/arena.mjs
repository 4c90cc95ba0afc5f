// One history, a library for each side, and the means to time the sides by turns.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

import { node22, useHome } from '../../scripts/programs.mjs'
import { writeHistory } from '../../scripts/transcripts.mjs'
import { command } from '../support/peer.mjs'
import { median, timed } from '../support/report.mjs'
import { makeHistory } from './histories.mjs'
import { rounded } from './tables.mjs'

/** @typedef {import('../support/peer.mjs').Side} Side */
/** @typedef {Record<string, number>} Times milliseconds, by the name of their row */

/** @type {Side[]} */
export const SIDES = ['theirs', 'ours']
const PROBE = fileURLToPath(new URL('probe.mjs', import.meta.url))

export class Arena {
  #tables
  #turns = 0

  /**
   * @param {string} base
   * @param {string} size
   * @param {string} seed
   * @param {import('./tables.mjs').Tables} tables
   */
  constructor(base, size, seed, tables) {
    this.base = base
    this.size = size
    this.#tables = tables
    this.home = path.join(base, 'home')
    this.root = path.join(base, 'shop')
    this.live = path.join(this.root, '.sessionrelay')
    this.isLarge = Number(size) > 1000
    const queries = path.join(base, 'queries.json')
    if (!fs.existsSync(queries)) makeHistory(base, size, seed)
    /** @type {Record<string, string[]>} */
    this.queries = JSON.parse(fs.readFileSync(queries, 'utf8'))
    useHome(this.home)
  }

  get isIndexed() {
    return SIDES.every((side) => fs.existsSync(path.join(this.base, side)))
  }

  /**
   * Moves a side's library into the project for the time of `work`.
   * @template T
   * @param {Side} side
   * @param {() => T} work
   * @returns {Promise<Awaited<T>>}
   */
  async withLibrary(side, work) {
    const parked = path.join(this.base, side)
    if (fs.existsSync(parked)) fs.renameSync(parked, this.live)
    try {
      return await work()
    } finally {
      fs.renameSync(this.live, parked)
    }
  }

  /** The ids of conversations that both sides hold, most recent first. */
  async sessionIds() {
    const listed = await this.withLibrary('theirs', () => command('theirs', this.root, ['list', '--source', 'claude-code', '--json']))
    return JSON.parse(listed).sessions.map((/** @type {{ id: string }} */ session) => session.id)
  }

  /**
   * A file that the history may have touched.
   * @param {number} n
   */
  file(n) {
    return this.size === 'samples' ? 'package.json' : `src/cache/${this.queries.question[n].split(' ').at(-1)}.ts`
  }

  /** Adds a turn to the conversation that is going on. */
  addTurn() {
    const turns = [
      { role: 'user', text: `Please look at the retry queue again, step ${++this.#turns}.` },
      { role: 'assistant', text: this.queries.question.join('. ') },
    ]
    writeHistory(this.home, this.root, [{ id: 'going-on', startedAt: Date.now(), turns }])
  }

  /**
   * Takes the sides by turns, so that other load on the machine falls on both, and notes the medians.
   * @param {number} rounds
   * @param {(side: Side, round: number) => Times | Promise<Times>} measure
   */
  async compare(rounds, measure) {
    /** @type {Record<Side, Times[]>} */
    const results = { theirs: [], ours: [] }
    for (let round = 0; round < rounds; round++) {
      for (const side of SIDES) results[side].push(await this.withLibrary(side, () => measure(side, round)))
    }
    for (const row of Object.keys(results.ours[0])) {
      const [theirs, ours] = SIDES.map((side) => median(results[side].map((times) => times[row])))
      const ratio = theirs / ours
      const cell = `${rounded(theirs)} / ${rounded(ours)} = **${ratio.toFixed(ratio < 10 ? 1 : 0)}x**`
      this.#tables.add('SessionRelay / srelay, in ms', row, this.size, cell)
    }
  }

  /**
   * @param {string} name
   * @param {(round: number, side: Side) => string[]} args
   */
  compareCommand(name, args, rounds = 5) {
    return this.compare(rounds, (side, round) => ({ [name]: timed(() => command(side, this.root, args(round, side))) }))
  }

  /**
   * Notes figures that have no counterpart in SessionRelay.
   * @param {string} table
   * @param {Record<string, number>} figures
   */
  note(table, figures) {
    for (const [row, figure] of Object.entries(figures)) this.#tables.add(table, row, this.size, String(rounded(figure)))
  }

  /**
   * Runs one of the tasks of `probe.mjs` in a fresh process.
   * @param {string} task
   * @param {Side} side
   * @param {unknown} [input]
   * @returns {Record<string, number>}
   */
  probe(task, side, input = null) {
    return JSON.parse(execFileSync(node22, [PROBE, task, side, this.root, JSON.stringify(input)], { encoding: 'utf8' }))
  }
}
