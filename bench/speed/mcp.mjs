// The MCP tools that both sides offer. The client is bare JSON-RPC, so that its own time is not most of each figure.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as pause } from 'node:timers/promises'

import { command, commandLine } from '../support/peer.mjs'
import { median, timedAsync } from '../support/report.mjs'

/** @typedef {import('./arena.mjs').Arena} Arena */

/** SessionRelay takes seconds for one of these in a large library. */
const SLOW = ['common', 'question']
const [ROUNDS, CALLS] = [3, 5]
const FAILED = /"isError":true|\\"ok\\": ?false/

/**
 * @param {import('../support/peer.mjs').Side} side
 * @param {string} root
 */
export function connect(side, root) {
  const [program, ...args] = commandLine(side, ['serve'])
  const server = spawn(program, args, { cwd: root, stdio: ['pipe', 'pipe', 'ignore'] })
  const lines = createInterface({ input: server.stdout })
  const send = (/** @type {object} */ message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  let id = 0
  /** @type {(method: string, params: object) => Promise<void>} */
  const request = async (method, params) => {
    send({ id: ++id, method, params })
    const [line] = await once(lines, 'line')
    if (FAILED.test(line) || !line.includes('"result"')) throw new Error(`${side}: ${JSON.stringify(params)}: ${line}`)
  }
  return {
    async start() {
      await request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } })
      send({ method: 'notifications/initialized' })
      await request('tools/list', {})
    },
    call: (/** @type {string} */ name, /** @type {object} */ args) => request('tools/call', { name, arguments: args }),
    close: () => (server.stdin.end(), server.kill(), once(server, 'exit')),
  }
}

/**
 * A colleague's packages, of one conversation of 20 messages each.
 * @param {Arena} arena
 */
function colleaguesPackages({ base, root, queries }) {
  const sender = fs.mkdtempSync(path.join(base, 'sender-'))
  fs.mkdirSync(path.join(sender, '.git'))
  command('ours', sender, ['init', '--backfill', 'none'])
  return Array.from({ length: ROUNDS * CALLS }, (_, n) => {
    const [source, file] = [`colleague${n}`, path.join(root, `colleague${n}.hop`)]
    const messages = Array.from({ length: 20 }, (_, turn) => ({ role: turn % 2 ? 'assistant' : 'user', content: `${turn}. ${queries.question.join('. ')}` }))
    const { sessionId } = JSON.parse(command('ours', sender, ['ingest', '--json'], JSON.stringify({ source, id: String(Date.now()), messages })))
    command('ours', sender, ['export', '--source', source, '--output', file])
    return { file, sessionId }
  })
}

/** @param {Arena} arena */
export async function mcp(arena) {
  const [ids, packages] = [await arena.sessionIds(), colleaguesPackages(arena)]
  const searches = Object.entries(arena.queries).map(([kind, all]) => [`search_sessions ${kind}`, (/** @type {number} */ n) => ({ query: all[n] })])
  /** @type {Record<string, (n: number, round: number) => object>} a tool's name, and perhaps a word on the case */
  const cases = {
    ...Object.fromEntries(searches),
    get_session_detail: (n) => ({ session_id: ids[n] }),
    list_sessions: () => ({}),
    get_decisions: () => ({}),
    get_unresolved: () => ({}),
    get_file_history: (n) => ({ file_path: arena.file(n) }),
    get_stats: () => ({}),
    suggest_related_sessions: (n) => ({ session_id: ids[n] }),
    link_sessions: (n) => ({ session_id: ids[n], linked_ids: [ids[n + 1]] }),
    get_linked_sessions: (n) => ({ session_id: ids[n] }),
    annotate_session: (n) => ({ session_id: ids[n], add_tags: [`tag${Date.now()}`] }),
    save_note: (n) => ({ title: `Note ${n}`, content: `The retry queue keeps ${Date.now()} as its seed.` }),
    import_handoff: (n, round) => ({ path: packages[round * CALLS + n].file }),
    release_quarantine: (n, round) => ({ session_id_prefix: packages[round * CALLS + n].sessionId }),
    export_handoff: (n) => ({ output: path.join(arena.root, `${Date.now()}-${n}.hop`) }),
    set_scope: () => ({ mode: 'full' }),
  }
  await arena.compare(ROUNDS, async (side, round) => {
    const server = connect(side, arena.root)
    /** @type {Record<string, number>} */
    const times = { 'MCP: start and list the tools': await timedAsync(server.start) }
    for (const [title, args] of Object.entries(cases)) {
      const [name, kind] = title.split(' ')
      if (name === 'export_handoff') await server.call('set_scope', { mode: 'predicate', filters: { sources: ['note'] } })
      const each = []
      for (let n = 0; n < (SLOW.includes(kind) ? 3 : CALLS); n++) each.push(await timedAsync(() => server.call(name, args(n, round))))
      times[`MCP: \`${name}\`${kind ? `, ${kind}` : ''}`] = median(each)
    }
    await pause(2200)
    times['MCP: `list_sessions` after a pause'] = await timedAsync(() => server.call('list_sessions', {}))
    await server.close()
    return times
  })
}
