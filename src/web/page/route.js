// Where the person is, kept after the `#` so that Back, reloading and a second tab all work.
// The view has `view`, `project` and its own filters. The panel has `in`, and `session` or `package`.
/** @import { Item, Params } from './types.js' */
import { queryString } from './api.js'

export const NO_PANEL = { in: null, session: null, package: null, seq: null, mark: null, item: null, files: null }

/** @returns {Record<string, string | undefined>} */
export const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)))

/**
 * The link to here, with some changes.
 * @param {Params} changes
 */
export const link = (changes) => `#${queryString({ ...route(), ...changes })}`

/**
 * @param {string} view
 * @param {string} [project]
 */
export const viewLink = (view, project = route().project) => `#${queryString({ view, project })}`

/**
 * The link that opens the panel over the present view.
 * @param {string} project
 * @param {{ sessionId?: string, packageId?: string | null }} target
 * @param {Params} [more]
 */
export function panelLink(project, { sessionId, packageId }, more = {}) {
  return link({ ...NO_PANEL, in: project, ...(packageId ? { package: packageId } : { session: sessionId }), ...more })
}

/**
 * @param {string} project
 * @param {Item} item
 */
export const sourceLink = (project, item) => panelLink(project, item, { seq: item.seq, item: item.id })

/**
 * Changes the route without adding to the history.
 * @param {Params} changes
 */
export const amend = (changes) => location.replace(link(changes))

// A panel's link was made when its row was drawn, and the filters may have changed since.
addEventListener('click', ({ target }) => {
  const anchor = target instanceof Element ? target.closest('a') : null
  const wanted = new URLSearchParams(anchor?.hash.slice(1))
  if (anchor && wanted.has('in')) anchor.href = link(Object.fromEntries(Object.keys(NO_PANEL).map((name) => [name, wanted.get(name)])))
})
