// SessionRelay 0.5.1 as a black box: its executable, and the functions that its files export.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'

import { executable, node22, sessionRelay } from '../../scripts/programs.mjs'

/** @typedef {'ours' | 'theirs'} Side */

/**
 * @param {Side} side
 * @param {string[]} args
 */
export const commandLine = (side, args) => [...(side === 'ours' ? [executable] : [node22, sessionRelay]), ...args]

/**
 * Runs one side's executable in `root`, and returns what it printed.
 * @param {Side} side
 * @param {string} root
 * @param {string[]} args
 * @param {string} [input]
 * @param {(number | null)[]} [accepted] exit codes
 */
export function command(side, root, args, input, accepted = [0]) {
  const [program, ...rest] = commandLine(side, args)
  const { status, stdout, stderr } = spawnSync(program, rest, { cwd: root, input, encoding: 'utf8', maxBuffer: 1 << 28 })
  if (!accepted.includes(status)) throw new Error(`${side}: ${args.join(' ')} failed: ${stderr}${stdout}`)
  return stdout
}

/**
 * @typedef {object} PeerLibrary
 * @property {(query: string, limit?: number) => { sessionId: string }[]} search
 * @property {(limit?: number) => { text: string, sessionId: string }[]} decisions
 * @property {(limit?: number) => { q: string, sessionId: string }[]} unresolved
 * @property {() => void} close
 */

/**
 * Loads SessionRelay into this process, which must be Node 22.
 * @returns {Promise<(root: string) => PeerLibrary>} a function that opens a project's library
 */
export async function loadPeer() {
  const folder = path.dirname(sessionRelay)
  const chunks = fs.readdirSync(folder).filter((name) => name.startsWith('chunk-'))
  const modules = await Promise.all(chunks.map((name) => import(pathToFileURL(path.join(folder, name)).href)))
  const { openExisting, searchSessions, listDecisions, listUnresolved } = Object.assign({}, ...modules)
  return (root) => {
    const project = JSON.parse(fs.readFileSync(path.join(root, '.sessionrelay', 'config.json'), 'utf8')).identity.project_id
    const database = openExisting(path.join(root, '.sessionrelay', 'relay.sqlite'))
    return {
      search: (query, limit = 10) => searchSessions(database, { project, query, limit }),
      decisions: (limit = 200) => listDecisions(database, project, { limit }),
      unresolved: (limit = 200) => listUnresolved(database, project, limit),
      close: () => database.close(),
    }
  }
}

/**
 * Confirms every conversation now, and not six hours after it has ended. Only then does SessionRelay extract from it.
 * @param {string} root
 * @param {Side} [side]
 */
export function confirmAll(root, side = 'theirs') {
  const file = path.join(root, '.sessionrelay', 'config.json')
  const config = JSON.parse(fs.readFileSync(file, 'utf8'))
  fs.writeFileSync(file, JSON.stringify({ ...config, capture: { ...config.capture, cooldown_hours: 0, idle_threshold_min: 0 } }))
  command(side, root, ['sync'])
  command(side, root, ['sync'])
  fs.writeFileSync(file, JSON.stringify(config))
}
