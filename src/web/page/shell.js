// What surrounds every view: the project, the three views, the settings, and the keys that work everywhere.
/** @import { Notice } from './types.js' */
/** @typedef {{ state: 'live' | 'catchingUp' | 'offline', project?: string, problems: Notice[] }} Status */
import { drawer, focusKey, h, holdsFocus, icon, isForInputMethod, rowsIn } from './dom.js'
import { t } from './i18n.js'
import { known, projectName, projectsIn } from './projects.js'
import { link, NO_PANEL, route, viewLink } from './route.js'
import { choose, settings, toggleTheme } from './settings.js'
import { iconButton, notice } from './widgets.js'

const KEYS = /** @type {const} */ ([['brief', 'b'], ['timeline', 't'], ['search', '/']])

/** @param {() => void} rebuild called when the language has changed */
export function createShell(rebuild) {
  const onchange = () => (location.hash = link({ ...NO_PANEL, project: picker.value, before: null }))
  const picker = h('select', { 'aria-label': t().project, onchange })
  const [nav, state, alerts, content] = [h('nav'), h('p', { class: 'state' }), h('div', { class: 'alerts', role: 'status' }), h('div')]
  const main = h('main', { tabindex: -1 }, alerts, content)

  const drawPicker = drawer(picker, (/** @type {string[][]} */ options) => options.map(([value, name]) => h('option', { value }, name)))
  const drawNav = drawer(nav, (/** @type {{ view?: string, project: string }} */ { view, project }) =>
    KEYS.map(([name, key]) => {
      const attributes = { href: viewLink(name, project), 'aria-current': name === view && 'page', 'aria-keyshortcuts': key, 'data-key': name }
      return h('a', attributes, icon(name), t().views[name], h('kbd', { 'aria-hidden': 'true' }, key))
    }),
  )
  const drawAlerts = drawer(alerts, (/** @type {string[]} */ texts) => texts.map((text) => notice(text)))

  /** @type {Status} */
  let status = { state: 'live', problems: [] }

  function update() {
    const { view, project = 'all' } = route()
    const ids = new Set(['all', ...known.projects.map(({ id }) => id), project])
    drawPicker([...ids].map((id) => [id, projectName(id)]))
    if (picker.value !== project) picker.value = project
    picker.title = project === 'all' ? '' : (projectsIn(project)[0]?.root ?? '')
    drawNav({ view, project })
    state.dataset.state = status.state
    state.textContent = t()[status.state]
    // A library that cannot even be read is reported by the view.
    const problems = status.problems.filter((problem) => status.project === project && !projectsIn(problem.project)[0]?.problem)
    const texts = problems.map(({ project: id, message }) => `${t().captureFailed} (${projectName(id)}): ${message}`)
    drawAlerts(status.state === 'offline' ? [t().stopped] : texts)
  }

  function switchLanguage() {
    choose('lang', settings.lang === 'zh' ? 'en' : 'zh')
    rebuild()
    focusKey(document.body, 'language')
  }

  const language = h('button', { class: 'quiet', 'data-key': 'language', onclick: switchLanguage }, t().otherLanguage)
  const brand = h('p', { class: 'brand' }, h('img', { src: '/icon.svg', alt: '' }), h('span', {}, 'srelay'))
  const side = h('aside', {}, brand, h('div', { class: 'picker' }, picker, icon('down')), nav, h('footer', {}, state, language, iconButton('theme', t().theme, toggleTheme)))
  return {
    elements: [h('button', { class: 'skip', onclick: () => main.focus() }, t().skip), side, main],
    content,
    update,
    /** @param {Status} now */
    showStatus(now) {
      status = now
      update()
    },
  }
}

/**
 * Moves the focus among the rows of the view.
 * @param {number} step
 */
export function focusRow(step) {
  const rows = rowsIn(document)
  const at = rows.findIndex(holdsFocus)
  if (at === 0 && step < 0) focusKey(document.body, 'query')
  else rows[at < 0 ? 0 : at + step]?.focus()
}

addEventListener('keydown', (event) => {
  const { target, key } = event
  const isTyping = target instanceof Element && target.matches('input[type=search], select')
  if (isTyping || isForInputMethod(event) || event.ctrlKey || event.metaKey || event.altKey) return
  if (key === 'u') /** @type {HTMLElement | null} */ (document.querySelector('.toast button'))?.click()
  if (document.querySelector('dialog[open]')) return
  const [view] = KEYS.find(([, shortcut]) => shortcut === key) ?? []
  const isOnRow = target instanceof Element && target.matches('[data-row]')
  const step = { j: 1, k: -1, ArrowDown: isOnRow && 1, ArrowUp: isOnRow && -1 }[key]
  if (view && view !== route().view) location.hash = viewLink(view)
  else if (view === 'search') focusKey(document.body, 'query')
  else if (step) focusRow(step)
  else return
  event.preventDefault()
})
