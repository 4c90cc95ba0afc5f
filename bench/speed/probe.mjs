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
    let isCapturing = true
    await memory.start(agent)
    void memory.captureTurn(agent.session).then(() => (isCapturing = false))
    const steps = []
    do {
      memory.notePrompt(agent, typed(prompts[steps.length % prompts.length]))
      await pause(50)
      steps.push(timed(() => memory.textFor(agent)))
    } while (isCapturing)
    await pause(2000)
    return {
      'DSH step during the first index, median ms': median(steps),
      'The same, slowest ms': Math.max(...steps),
      'Host grows during that index, MB': (process.resourceUsage().maxRSS * 1024) / 1e6 - before,
      'Still held after it, MB': megabytes() - before,
    }
  },
}

console.log(JSON.stringify(await TASKS[task](JSON.parse(input))))
