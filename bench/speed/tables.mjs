// Collects figures as they come, and prints them as Markdown tables with a column for each size.
import { printHeading, printRow } from '../support/report.mjs'

/** @param {number} value */
export const rounded = (value) => Number(value.toPrecision(value < 1 ? 2 : 3))

export class Tables {
  /** @type {Map<string, Map<string, Record<string, string>>>} */
  #tables = new Map()
  #sizes

  /** @param {string[]} sizes */
  constructor(sizes) {
    this.#sizes = sizes
  }

  /**
   * @param {string} table
   * @param {string} row
   * @param {string} size
   * @param {string} cell
   */
  add(table, row, size, cell) {
    const rows = this.#tables.get(table) ?? new Map()
    this.#tables.set(table, rows.set(row, { ...rows.get(row), [size]: cell }))
    console.error(`${size}: ${row}: ${cell}`)
  }

  print() {
    for (const [title, rows] of this.#tables) {
      printHeading(title, 'Work', ...this.#sizes)
      for (const [name, cells] of rows) printRow(name, ...this.#sizes.map((size) => cells[size] ?? ''))
    }
  }
}
