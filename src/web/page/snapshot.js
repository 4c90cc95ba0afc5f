// "Context at deposit": which files a handoff's author had in view, and what has become of them.
/** @import { Drift, FileRow, Ranked, Shape, Snapshot } from './types.js' */
/** @typedef {'path' | 'role' | 'category' | 'lines' | 'why'} Column */
/** @typedef {{ column: Column, direction: number, filter: string, category: string }} TableState */
import { fill, h, onTyped } from './dom.js'
import { number, t } from './i18n.js'
import { badge, bar } from './widgets.js'

const COLUMNS = /** @type {const} */ (['path', 'role', 'category', 'lines', 'why'])
const DRIFTS = /** @type {const} */ ([['changed', 'warning'], ['gone', 'danger']])
const collator = new Intl.Collator(undefined, { numeric: true })

/** @param {Shape} shape */
export const shapeText = ({ files, lines, dominant_categories: categories }) => [t().inContext(files, lines), categories.join(', ')].filter(Boolean).join(' · ')

/** @param {Drift} drift */
export function driftList(drift) {
  const rows = DRIFTS.flatMap(([how, tone]) => drift[how].map((path) => h('li', {}, badge(t().drifts[how], tone), h('code', {}, path))))
  const body = rows.length > 0 ? h('ul', { class: 'ranked' }, rows) : h('p', { class: 'hint' }, t().noDrift)
  return h('section', { class: 'card drift' }, h('h4', {}, t().drift), body)
}

/**
 * @param {Snapshot} snapshot
 * @param {Drift} drift
 * @param {TableState} state
 */
export function snapshotPanel(snapshot, drift, state) {
  const [categories, head, body] = [h('div', { class: 'categories' }), h('tr'), h('tbody')]
  const rows = snapshot.files.map((file) => ({ file, element: fileRow(file, drift) }))
  const change = (/** @type {Partial<TableState>} */ changes) => {
    Object.assign(state, changes)
    draw()
  }

  function draw() {
    const { column, direction, filter, category } = state
    const words = filter.toLowerCase().replaceAll('\\', '/').split(/\s+/)
    const fits = (/** @type {HTMLElement} */ row) => words.every((word) => [...row.children].some((cell) => cell.textContent?.toLowerCase().includes(word)))
    const compare = (/** @type {FileRow} */ a, /** @type {FileRow} */ b) =>
      column === 'lines' ? (a.lines ?? -1) - (b.lines ?? -1) : collator.compare(a[column], b[column])
    const shown = rows.filter(({ file, element }) => (!category || file.category === category) && fits(element))
    const sorted = shown.toSorted((a, b) => direction * compare(a.file, b.file)).map(({ element }) => element)
    fill(body, sorted.length > 0 ? sorted : h('tr', {}, h('td', { colspan: COLUMNS.length, class: 'hint' }, t().noFiles)))
    fill(head, COLUMNS.map((name) => columnHeading(name, state, change)))
    fill(categories, categoryBars(snapshot, category, (chosen) => change({ category: chosen })))
  }

  const filter = h('input', { type: 'search', placeholder: t().filterFiles, 'aria-label': t().filterFiles, value: state.filter, 'data-key': 'filter' })
  onTyped(filter, () => 0, (text) => change({ filter: text }))
  draw()
  const left = h('div', {}, h('section', { class: 'card' }, h('h4', {}, t().byCategory), categories), driftList(drift))
  return h(
    'section',
    { class: 'snapshot' },
    h('h3', {}, t().context),
    h('p', { class: 'hint' }, shapeText(snapshot.session_shape)),
    h('div', { class: 'pair' }, left, heavyweights(snapshot)),
    filter,
    h('div', { class: 'card files' }, h('table', {}, h('thead', {}, head), body)),
  )
}

/**
 * @param {Column} name
 * @param {TableState} state
 * @param {(changes: Partial<TableState>) => void} change
 */
function columnHeading(name, { column, direction }, change) {
  const onclick = () => change({ column: name, direction: name === column ? -direction : name === 'lines' ? -1 : 1 })
  const order = name === column && (direction > 0 ? 'ascending' : 'descending')
  return h('th', { class: name, scope: 'col', 'aria-sort': order }, h('button', { 'data-key': `sort ${name}`, onclick }, t().columns[name]))
}

/**
 * @param {FileRow} file
 * @param {Drift} drift
 */
function fileRow({ path, role, category, lines, why, group_count: count }, drift) {
  // A group's path is `folder/*.ext`, and drift names its members.
  const [folder, ending = ''] = path.split('*')
  const isMember = (/** @type {string} */ other) => other.startsWith(folder) && other.endsWith(ending) && !other.includes('/', folder.length)
  const marks = DRIFTS.map(([how, tone]) => (count ? drift[how].some(isMember) : drift[how].includes(path)) && badge(t().drifts[how], tone))
  const name = h('td', { class: 'path' }, h('code', {}, path), count ? badge(t().files(count)) : null, marks)
  return h('tr', {}, name, h('td', {}, role), h('td', {}, category), h('td', { class: 'lines' }, lines === null ? '–' : number(lines)), h('td', { class: 'why' }, why))
}

/**
 * Each bar is also a filter for the table.
 * @param {Snapshot} snapshot
 * @param {string} chosen
 * @param {(category: string) => void} choose
 */
function categoryBars({ category_totals: totals }, chosen, choose) {
  const sorted = Object.entries(totals).toSorted((a, b) => b[1] - a[1])
  return sorted.map(([name, lines]) => {
    const attributes = { 'aria-pressed': `${name === chosen}`, 'data-key': `category ${name}`, onclick: () => choose(name === chosen ? '' : name) }
    return h('button', attributes, h('span', {}, name), bar(lines / sorted[0][1]), h('span', {}, number(lines)))
  })
}

/** @param {Snapshot} snapshot */
function heavyweights({ heavyweights: lists }) {
  const list = (/** @type {keyof typeof lists} */ name) => {
    const unit = name === 'biggest' ? t().lines : t().touches
    const row = (/** @type {Ranked} */ { path, metric, note }) => h('li', { title: note }, h('code', {}, path), metric !== null && h('span', { class: 'hint' }, unit(metric)))
    return [h('h4', {}, t().heavyweights[name]), lists[name].length > 0 ? h('ol', { class: 'ranked' }, lists[name].map(row)) : h('p', { class: 'hint' }, t().none)]
  }
  return h('section', { class: 'card heavyweights' }, list('biggest'), list('most_touched'), list('stale'))
}
