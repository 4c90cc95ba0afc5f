// Times calls inside a fresh process, and prints the milliseconds: probe.mjs SIDE ROOT (brief | search QUERIES_JSON)
import { median, timed } from './report.mjs'

const [side, root, task, queries] = process.argv.slice(2)

/** @returns {Promise<{ brief: () => unknown, search: (query: string) => unknown }>} */
async function load() {
  if (side === 'ours') {
    const { default: srelay } = await import('../../index.js')
    return { brief: () => srelay.brief(root), search: (query) => srelay.search(root, query) }
  }
  const open = await (await import('./peer.mjs')).loadPeer()
  /** @type {import('./peer.mjs').PeerLibrary | undefined} */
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

const { brief, search } = await load()
if (task === 'brief') {
  console.log(JSON.stringify([timed(brief), median(Array.from({ length: 21 }, () => timed(brief)))]))
} else {
  search('warm 预热')
  /** @type {string[]} */
  const all = JSON.parse(queries)
  console.log(JSON.stringify([median(all.map((query) => timed(() => search(query))))]))
}
