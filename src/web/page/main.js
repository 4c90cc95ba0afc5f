// Starts the page, follows the route, and keeps what is shown up to date.
/** @import { View } from './types.js' */
import { api, ApiError } from './api.js'
import { briefView } from './brief.js'
import { fill, focusKey, h, harmless } from './dom.js'
import { t } from './i18n.js'
import { CORRECTED } from './items.js'
import { createPanel } from './panel.js'
import { known, loadProjects, projectName } from './projects.js'
import { amend, route } from './route.js'
import { searchView } from './search.js'
import { createShell } from './shell.js'
import { timelineView } from './timeline.js'
import { emptyState, failure } from './widgets.js'

const POLL_MS = 2000
const VIEWS = { brief: briefView, timeline: timelineView, search: searchView }

/** @type {ReturnType<typeof createShell>} */
let shell
/** @type {ReturnType<typeof createPanel>} */
let panel
/** @type {{ key: string, view: View } | undefined} */
let shown

function build() {
  shell = createShell(() => {
    build()
    void update()
  })
  panel = createPanel()
  shown = undefined
  fill(document.body, shell.elements, panel.element, h('div', { class: 'toasts', role: 'status' }))
}

/**
 * A view belongs to one project for its whole life, so a late answer can never land under another's name.
 * @param {keyof typeof VIEWS} name
 * @param {string} project
 */
function viewFor(name, project) {
  const key = known.projects.length > 0 ? `${name} ${project}` : 'none'
  if (shown?.key !== key) {
    const none = () => ({ element: emptyState('handoff', t().noProjectsTitle, t().noProjects), refresh: async () => {} })
    shown = { key, view: key === 'none' ? none() : VIEWS[name](project) }
    fill(shell.content, shown.view.element)
    // The arrow keys may be stepping through the projects.
    if (!document.activeElement?.matches('select')) focusKey(shell.content, 'query')
    scrollTo(0, 0)
  }
  return shown.view
}

async function update() {
  const { view: name, project } = route()
  if (!project || !(name === 'brief' || name === 'timeline' || name === 'search')) {
    const first = project ?? known.current ?? 'all'
    return amend({ view: first === 'all' ? 'timeline' : 'brief', project: first })
  }
  document.title = harmless(`${t().views[name]} · ${projectName(project)} · srelay`)
  shell.update()
  const view = viewFor(name, project)
  const refreshed = view.refresh().then(() => view.element, (error) => (isLost(error) ? view.element : failure(error)))
  const [content] = await Promise.all([refreshed, panel.update()])
  if (shown?.view === view && !content.isConnected && content.textContent !== shell.content.textContent) fill(shell.content, content)
}

/**
 * The server has stopped, or another has taken its port. What is on the page stays readable.
 * @param {unknown} error
 */
const isLost = (error) => error instanceof ApiError && [0, 401].includes(error.status)

async function poll() {
  const { project } = route()
  try {
    await loadProjects()
    const captured = await api('POST capture', { project }).catch((error) => (isLost(error) ? Promise.reject(error) : null))
    if (project === route().project) shell.showStatus({ state: captured?.complete === false ? 'catchingUp' : 'live', project, problems: captured?.problems ?? [] })
    await update()
    return captured?.complete === false ? 0 : POLL_MS
  } catch (error) {
    if (!isLost(error)) reportError(error)
    shell.showStatus({ state: 'offline', project, problems: [] })
    return POLL_MS
  }
}

async function keepUpToDate() {
  for (;;) {
    const pause = await poll()
    await new Promise((resolve) => setTimeout(resolve, pause))
    if (document.hidden) await new Promise((resolve) => document.addEventListener('visibilitychange', resolve, { once: true }))
  }
}

try {
  await loadProjects()
  build()
  addEventListener('hashchange', update)
  addEventListener(CORRECTED, update)
  await update()
  void keepUpToDate()
} catch (error) {
  const isLocked = error instanceof ApiError && error.status === 401
  fill(document.body, h('main', { class: 'alone' }, isLocked ? emptyState('close', t().lockedTitle, t().locked) : failure(error)))
}
