// Looking at a library from outside: its rows through Node's own SQLite, and its files byte by byte.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

import { node22 } from './world.mjs'

export function query(root, sql) {
  const script = `const db = new (require('node:sqlite').DatabaseSync)(process.argv[1], { timeout: 10000 }); console.log(JSON.stringify(db.prepare(process.argv[2]).all()))`
  return JSON.parse(execFileSync(node22, ['--no-warnings', '-e', script, path.join(root, '.sessionrelay', 'relay.sqlite'), sql]))
}

/** The files under `.sessionrelay/` that have `word` in their bytes, in any letter case. */
export function holding(root, word) {
  const folder = path.join(root, '.sessionrelay')
  const files = fs.readdirSync(folder, { recursive: true }).filter((name) => fs.statSync(path.join(folder, name)).isFile())
  return files.filter((name) => fs.readFileSync(path.join(folder, name), 'utf8').toLowerCase().includes(word.toLowerCase()))
}
