import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'

/**
 * @typedef {object} Conversation
 * @property {string} id
 * @property {number} startedAt epoch milliseconds
 * @property {{ role: string, text: string }[]} turns
 */

/**
 * Where Claude Code keeps the transcripts of the project at `root`.
 * @param {string} home
 * @param {string} root
 */
export const claudeFolder = (home, root) => path.join(home, '.claude', 'projects', root.replace(/[^A-Za-z0-9]/g, '-'))

/**
 * Makes `root` a repository, and writes its conversations where and as Claude Code would.
 * @param {string} home
 * @param {string} root
 * @param {Conversation[]} conversations
 */
export function writeHistory(home, root, conversations) {
  const folder = claudeFolder(home, root)
  for (const needed of [folder, path.join(root, '.git')]) fs.mkdirSync(needed, { recursive: true })
  for (const { id, startedAt, turns } of conversations) {
    const lines = turns.map(({ role, text }, turn) => {
      const timestamp = new Date(startedAt + turn * 1000).toISOString()
      return `${JSON.stringify({ type: role, cwd: root, sessionId: id, uuid: randomUUID(), timestamp, message: { role, content: text } })}\n`
    })
    fs.appendFileSync(path.join(folder, `${id}.jsonl`), lines.join(''))
  }
}
