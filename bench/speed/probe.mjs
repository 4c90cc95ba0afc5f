// Measures what needs a fresh process, and prints the figures by name: probe.mjs TASK SIDE ROOT INPUT_JSON
import { createRequire } from 'node:module'
import { setTimeout as pause } from 'node:timers/promises'

import { loadPeer } from '../support/peer.mjs'
import { median, timed } from '../support/report.mjs'

const [task, side, root, input] = process.argv.slice(2)
/** @returns {typeof import('../../index.js')} */
const loadOurs = () => createRequire(import.meta.url)('../../index.js')
const megabytes = () => process.memoryUsage.rss() / 1e6

/** @returns {Promise<{ brief: () => unknown, search: (query: string) => unknown }>} */
async function load() {
  if (side === 'ours') {
    const srelay = loadOurs()
    return { brief: () => srelay.brief(root), search: (query) => srelay.search(root, query) }
  }
  const open = await loadPeer()
  /** @type {import('../support/peer.mjs').PeerLibrary | undefined} */
  let library
  // SessionRelay has no brief of its own. Its plugin makes one by opening the library and listing these two.
  const brief = () => {
    const opened = open(root)
    opened.decisions()
    opened.unresolved()
    opened.close()
  }
  return { brief, search: (query) => (library ??= open(root)).search(query) }
}

/**
 * Times a synchronous `step` every 50 ms until `work` is done, and sees what that did to the process's memory.
 * @param {string} name
 * @param {Promise<unknown>} work
 * @param {(n: number) => unknown} step
 * @param {number} before megabytes
 */
async function during(name, work, step, before) {
  let isWorking = true
  void work.then(() => (isWorking = false))
  /** @type {number[]} */
  const steps = []
  do {
    await pause(50)
    steps.push(timed(() => step(steps.length)))
  } while (isWorking)
  await pause(2000)
  return {
    [`${name}: median step, ms`]: median(steps),
    [`${name}: steps over 5 ms, %`]: (100 * steps.filter((time) => time > 5).length) / steps.length,
    [`${name}: slowest step, ms`]: Math.max(...steps),
    [`${name}: host grows by, MB`]: (process.resourceUsage().maxRSS * 1024) / 1e6 - before,
    [`${name}: still held after it, MB`]: megabytes() - before,
  }
}

/** @type {Record<string, (input: any) => Promise<Record<string, number>>>} */
const TASKS = {
  async brief() {
    const { brief } = await load()
    return { 'First `brief()`': timed(brief), 'Later `brief()`': median(Array.from({ length: 21 }, () => timed(brief))) }
  },

  async search(/** @type {{ kind: string, queries: string[] }} */ { kind, queries }) {
    const { search } = await load()
    search('warm 预热')
    return { [`\`search()\`, ${kind}`]: median(queries.map((query) => timed(() => search(query)))) }
  },

  async memory(/** @type {string} */ query) {
    const before = megabytes()
    const { brief, search } = await load()
    brief()
    search(query)
    return { 'Host grows by `brief()` and a Chinese `search()`, MB': megabytes() - before }
  },

  /** A DSH conversation goes on while the whole history is captured for the first time. */
  async backfill(/** @type {string[]} */ prompts) {
    const { dshConversation, typed } = await import('./own.mjs')
    const [before, [memory, agent]] = [megabytes(), dshConversation(root)]
    await memory.start(agent)
    const step = (/** @type {number} */ n) => {
      memory.notePrompt(agent, typed(prompts[n % prompts.length]))
      memory.textFor(agent)
      void memory.prepare(agent)
    }
    return during('DSH backfill', memory.captureTurn(agent.session), step, before)
  },

  async syncAsync() {
    const [before, srelay] = [megabytes(), loadOurs()]
    srelay.init(root)
    return during('First `syncAsync()`', srelay.syncAsync(root), () => srelay.brief(root), before)
  },
}

console.log(JSON.stringify(await TASKS[task](JSON.parse(input))))
