// What SessionRelay does not offer through the same interface, so that there is only our time to give.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'

import srelay from '../../index.js'
import { Memory } from '../../integrations/dsh/memory.js'
import { executable } from '../../scripts/programs.mjs'
import { command } from '../support/peer.mjs'
import { median, timed, timedAsync } from '../support/report.mjs'
import { connect } from './mcp.mjs'

/** @typedef {import('./arena.mjs').Arena} Arena */
/** @typedef {Record<string, (n: number) => unknown>} Works */

const TABLE = 'srelay alone, in ms'

/** @param {Arena} arena */
export async function own(arena) {
  const ids = await arena.sessionIds()
  await arena.withLibrary('ours', async () => {
    for (const [name, work] of Object.entries({ ...functions(arena, ids), ...commands(arena) })) {
      arena.note(TABLE, { [name]: median(Array.from({ length: 5 }, (_, n) => timed(() => work(n)))) })
    }
    await provider(arena)
    srelay.close()
    await tools(arena)
    await dashboard(arena, ids)
  })
}

/**
 * @param {Arena} arena
 * @param {string[]} ids
 * @returns {Works}
 */
function functions(arena, ids) {
  const { root, base, queries } = arena
  /** @type {string[]} */
  const recorded = []
  const file = () => path.join(fs.mkdtempSync(path.join(base, 'export-')), 'notes.hop')
  return {
    '`resolveProject()`': () => srelay.resolveProject({ cwd: root }),
    '`sync()`, nothing new': () => srelay.sync(root),
    '`sync()`, one new turn': () => (arena.addTurn(), srelay.sync(root)),
    '`recall()`': (n) => srelay.recall(root, queries.question[n]),
    '`list()`, 20': () => srelay.list(root, { limit: 20 }),
    '`show()`': (n) => srelay.show(root, ids[n]),
    '`decisions()`, 200': () => srelay.decisions(root, { limit: 200 }),
    '`history()`': (n) => srelay.history(root, arena.file(n)),
    '`related()`': (n) => srelay.related(root, ids[n]),
    '`record()`': (n) => recorded.push(srelay.record(root, `Service ${n} retries ${Date.now()} times at most`).id),
    '`pin()`': (n) => srelay.pin(root, recorded[n]),
    '`retract()`': (n) => srelay.retract(root, recorded[n]),
    '`ingest()`': (n) => srelay.ingest(root, { source: 'editor', id: String(Date.now() + n), messages: [{ role: 'user', content: queries.question[n] }] }),
    '`deposit()`': (n) => srelay.deposit(root, { title: `Move service ${n}`, handoffNote: 'Run the replay test first.' }),
    '`pull()`': () => srelay.pull(root, { latest: true }),
    '`orient()`': () => srelay.orient(root),
    '`exportHandoff()`, the notes': () => srelay.exportHandoff(root, { source: 'note', output: file() }),
    '`callTool()`, a search': (n) => srelay.callTool('srelay_search', { query: queries.question[n] }, { cwd: root }),
  }
}

/**
 * @param {Arena} arena
 * @returns {Works}
 */
function commands(arena) {
  const { root, queries } = arena
  /** @type {(event: string, more?: object) => unknown} */
  const hook = (event, more) => command('ours', root, ['hook', event, '--host', 'claude-code'], JSON.stringify({ cwd: root, session_id: 'going-on', ...more }))
  return {
    '`brief`': () => command('ours', root, ['brief']),
    '`record`': (n) => command('ours', root, ['record', `Worker ${n} waits ${Date.now()} ms`]),
    '`deposit --auto`': (n) => command('ours', root, ['deposit', '--auto', '--title', `Step ${n} at ${Date.now()}`]),
    '`pull --latest`': () => command('ours', root, ['pull', '--latest']),
    '`orient`': () => command('ours', root, ['orient']),
    '`context`': () => command('ours', root, ['context', '--json']),
    '`hook prompt-submit`': (n) => hook('prompt-submit', { prompt: queries.question[n] }),
    '`hook log-tool`': (n) => hook('log-tool', { tool_name: 'Read', tool_input: { file_path: arena.file(n) } }),
    '`hook agent-stop`, one new turn': () => (arena.addTurn(), hook('agent-stop')),
  }
}

/**
 * @param {Arena} arena
 * @param {string} row
 * @param {(n: number) => Promise<unknown>} work
 */
async function noteAsync(arena, row, work) {
  const times = []
  for (let n = 0; n < 5; n++) times.push(await timedAsync(() => work(n)))
  arena.note(TABLE, { [row]: median(times) })
}

/** @param {Arena} arena */
async function tools(arena) {
  const server = connect('ours', arena.root)
  await server.start()
  /** @type {Record<string, (n: number) => object>} */
  const calls = {
    srelay_brief: () => ({}),
    srelay_record: (n) => ({ summary: `Queue ${n} holds ${Date.now()} jobs at most` }),
    relay_deposit: (n) => ({ title: `Move queue ${n}`, description: 'The replay test passes.' }),
    relay_session_orient: () => ({}),
  }
  for (const [name, args] of Object.entries(calls)) await noteAsync(arena, `MCP: \`${name}\``, (n) => server.call(name, args(n)))
  await server.close()
}

/**
 * @param {Arena} arena
 * @param {string[]} ids
 */
async function dashboard(arena, ids) {
  const server = spawn(executable, ['web', '--port', '0', '--no-open'], { cwd: arena.root, stdio: ['ignore', 'pipe', 'ignore'] })
  const link = new URL(String(await once(server.stdout, 'data')).trim())
  /** @type {(name: string, args: Record<string, string>) => Promise<any>} */
  const get = async (name, args) => {
    const headers = { authorization: `Bearer ${link.searchParams.get('token')}` }
    const response = await fetch(`${link.origin}/api/${name}?${new URLSearchParams(args)}`, { headers })
    if (!response.ok) throw new Error(`${name}: ${await response.text()}`)
    return response.json()
  }
  const { projects } = await get('projects', {})
  const project = projects.find((/** @type {{ root: string }} */ { root }) => root === arena.root).id
  /** @type {Record<string, (n: number) => Record<string, string>>} */
  const calls = {
    brief: () => ({}),
    timeline: () => ({}),
    activity: () => ({}),
    search: (n) => ({ q: arena.queries.question[n] }),
    conversation: (n) => ({ session: ids[n] }),
  }
  for (const [name, args] of Object.entries(calls)) {
    await noteAsync(arena, `Dashboard: \`${name}\``, (n) => get(name, { project, ...args(n) }))
  }
  server.kill()
  await once(server, 'exit')
}

/**
 * What the DSH plugin does each time that a model step is prepared.
 * @param {Arena} arena
 */
async function provider(arena) {
  const [memory, agent] = dshConversation(arena.root)
  await memory.start(agent)
  await noteAsync(arena, 'DSH provider, a step', async () => memory.textFor(agent))
  await noteAsync(arena, 'DSH provider, recall, off the thread', (n) => (memory.notePrompt(agent, typed(arena.queries.question[n])), memory.prepare(agent)))
}

/**
 * @param {string} root
 * @returns {[Memory, { session: object }]} the plugin's state, and an agent that works in `root`
 */
export const dshConversation = (root) => [new Memory({ get() {} }, srelay), { session: { header: { id: 'bench', cwd: root } } }]

/** @param {string} text */
export const typed = (text) => ({ source: { kind: 'user' }, content: [{ text }] })
