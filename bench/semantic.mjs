// How long semantic search takes: embedding, and a search of a small library and of a very large one.
//   npm run bench:semantic
import fs from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'

import srelay from '../index.js'
import { lendModel } from '../scripts/model.mjs'
import { useHome } from '../scripts/programs.mjs'
import { writeHistory } from '../scripts/transcripts.mjs'
import { makeHistory } from './speed/histories.mjs'
import { command } from './support/peer.mjs'
import { median, printHeading, printRow, scratchFolder, timed } from './support/report.mjs'

const [EMBEDDED, LARGE] = [3, 5000]
const base = scratchFolder()
const [home, root] = ['home', 'shop'].map((name) => path.join(base, name))
makeHistory(base, String(EMBEDDED), '1')
useHome(home)
/** @type {string[]} */
const questions = JSON.parse(fs.readFileSync(path.join(base, 'queries.json'), 'utf8')).question.slice(0, 11)

/**
 * @param {string} sql
 * @returns {any[]}
 */
function query(sql) {
  const { DatabaseSync } = createRequire(import.meta.url)('node:sqlite')
  const database = new DatabaseSync(path.join(root, '.sessionrelay', 'relay.sqlite'))
  const rows = database.prepare(sql).all()
  database.close()
  return rows
}

/** @param {string} label */
function timeSearches(label) {
  const cells = /** @type {const} */ (['keyword', 'semantic']).flatMap((mode) => [
    median(questions.map((text) => timed(() => command('ours', root, ['search', '--mode', mode, text])))),
    median(questions.map((text) => timed(() => srelay.search(root, text, { mode })))),
  ])
  printRow(label, srelay.semanticStatus(root).passages, ...cells.map((ms) => ms.toFixed(1)))
}

/** Embedding that many would take hours, so short conversations each get a copy of a long one's vectors. */
function enlarge() {
  const startedAt = Date.now() - 86_400_000
  writeHistory(home, root, Array.from({ length: LARGE }, (_, n) => ({ id: `copy-${n}`, startedAt, turns: [{ role: 'user', text: `copy ${n}` }] })))
  srelay.sync(root)
  const [{ original }] = query('SELECT session_id AS original FROM srelay_embedded')
  const copies = `srelay_documents d, srelay_embedded e WHERE e.session_id = '${original}' AND d.session_id NOT IN (SELECT session_id FROM srelay_embedded)`
  query(`INSERT INTO srelay_passages SELECT d.session_id, number, seq, start, digest, vector FROM srelay_passages p, ${copies} AND p.session_id = e.session_id ORDER BY 1, 2`)
  query(`INSERT INTO srelay_embedded SELECT d.session_id, d.id, d.last_seq, signs FROM ${copies}`)
}

command('ours', root, ['init', '--yes'])
const model = lendModel(home)
const seconds = timed(() => command('ours', root, ['semantic', 'enable', '--model', model])) / 1000
const [{ bytes }] = query('SELECT sum(octet_length(content)) AS bytes FROM messages')
console.log(`${model} embeds ${(bytes / 1000 / seconds).toFixed(1)} kB of text a second.`)

printHeading('A search: median milliseconds', 'Conversations', 'Passages', 'Keywords, command', 'Keywords, in a host', 'With meaning, command', 'With meaning, in a host')
timeSearches(String(EMBEDDED))
enlarge()
timeSearches(String(LARGE))
srelay.close()
