// What must stay flat or small as a history grows.
import fs from 'node:fs'
import path from 'node:path'

import { useHome } from '../../scripts/programs.mjs'
import { writeHistory } from '../../scripts/transcripts.mjs'
import { command } from '../support/peer.mjs'
import { median, scratchFolder, timed } from '../support/report.mjs'

/** @typedef {import('./arena.mjs').Arena} Arena */

export const LIMITS = 'Sizes and stalls'

/** @param {Arena} arena */
export async function limits(arena) {
  await arena.withLibrary('ours', () => arena.note(LIMITS, arena.probe('memory', 'ours', arena.queries.chinese[0])))
  const prompts = [...arena.queries.question, ...arena.queries.chinese]
  for (const task of ['backfill', 'syncAsync']) {
    arena.note(LIMITS, arena.probe(task, 'ours', prompts))
    fs.rmSync(arena.live, { recursive: true })
  }
  if (Number(arena.size) > 0) arena.note(LIMITS, { ...newTurn(arena), ...otherProjects(Number(arena.size)) })
  useHome(arena.home)
}

/** A project in a home of its own. */
function emptyProject() {
  const base = scratchFolder()
  const [home, root] = [path.join(base, 'home'), path.join(base, 'shop')]
  useHome(home)
  writeHistory(home, root, [])
  command('ours', root, ['init', '--yes'])
  return { home, root }
}

/** @param {string} root */
const syncTime = (root, before = () => {}) => median(Array.from({ length: 9 }, () => (before(), timed(() => command('ours', root, ['sync'])))))

/** @param {Arena} arena */
function newTurn({ size, queries }) {
  const { home, root } = emptyProject()
  const turn = (/** @type {number} */ n) => ({ role: n % 2 ? 'assistant' : 'user', text: `${n}. ${queries.question.join('. ')}`.padEnd(1800, ' and so on') })
  const add = (/** @type {number} */ length) => writeHistory(home, root, [{ id: 'long', startedAt: Date.now(), turns: Array.from({ length }, (_, n) => turn(n)) }])
  // From 50 conversations to 5,000 this goes from 100 kB to 100 MB.
  const kilobytes = 100 * (Number(size) / 50) ** 1.5
  add(Math.ceil(kilobytes / 2))
  command('ours', root, ['sync'])
  return { 'A long transcript, MB': kilobytes / 1000, '`sync` of one more turn of it, ms': syncTime(root, () => add(2)) }
}

/** @param {number} count */
function otherProjects(count) {
  const { home, root } = emptyProject()
  const filler = `${JSON.stringify({ type: 'filler', text: 'x'.repeat(1000) })}\n`.repeat(20)
  for (let n = 0; n < count; n++) {
    const [id, cwd] = [`conversation-${n}`, path.join(home, `project-${n % 50}`)]
    const [file, header] = n % 2
      ? [path.join('.codex', 'sessions', '2026', '03', String(n % 30), `rollout-${id}.jsonl`), { type: 'session_meta', payload: { id, cwd } }]
      : [path.join('.dsh', 'sessions', `project-${n % 50}`, id, 'session.jsonl'), { type: 'session', id, cwd }]
    fs.mkdirSync(path.dirname(path.join(home, file)), { recursive: true })
    fs.writeFileSync(path.join(home, file), `${JSON.stringify(header)}\n${filler}`)
  }
  command('ours', root, ['sync'])
  return { "`sync` beside as many of other projects' Codex and DSH files, ms": syncTime(root) }
}
