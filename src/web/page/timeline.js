// Conversations and handoffs by day, newest first, a page at a time.
/** @import { Answers, Deposit, Entry, View } from './types.js' */
import { api } from './api.js'
import { activityChart } from './chart.js'
import { conversationFacts } from './conversation.js'
import { drawer, h, icon } from './dom.js'
import { statusBadge } from './handoff.js'
import { clock, dayHeading, t } from './i18n.js'
import { projectName, projectNotice } from './projects.js'
import { amend, link, NO_PANEL, panelLink, route } from './route.js'
import { shapeText } from './snapshot.js'
import { badge, emptyState, heading, meta, segmented, showChoice, sourceIcon } from './widgets.js'

/**
 * @param {string} project
 * @returns {View}
 */
export function timelineView(project) {
  const [chart, list] = [activityChart(project), h('div')]
  const kinds = segmented(t().show, Object.entries(t().entryKinds), '', (kind) => amend({ kind, before: null }))
  const drafts = h('input', { type: 'checkbox', onchange: () => amend({ drafts: drafts.checked }) })
  const filters = h('div', { class: 'toolbar' }, kinds, h('label', { class: 'check' }, drafts, t().drafts))
  const draw = drawer(list, (/** @type {Answers['GET timeline'] & { today: string }} */ page) => entryPage(project, page))
  const wanted = () => ({ project, kind: route().kind, drafts: route().drafts, before: route().before })
  let shownBefore = route().before
  return {
    element: h('div', {}, heading(t().views.timeline, t().timelineLead), chart.element, filters, list),
    async refresh() {
      const asked = wanted()
      showChoice(kinds, asked.kind ?? '')
      drafts.checked = Boolean(asked.drafts)
      const [page] = await Promise.all([api('GET timeline', asked), chart.refresh()])
      if (JSON.stringify(asked) !== JSON.stringify(wanted())) return
      draw({ ...asked, ...page, today: new Date().toDateString() })
      if (asked.before !== shownBefore) filters.scrollIntoView({ block: 'nearest' })
      shownBefore = asked.before
    },
  }
}

/**
 * @param {string} project
 * @param {Answers['GET timeline']} page
 */
function entryPage(project, { entries, older, problems }) {
  const { before, kind } = route()
  /** @type {Map<string, HTMLElement[]>} */
  const days = new Map()
  for (const entry of entries) days.set(dayHeading(entry.at), [...(days.get(dayHeading(entry.at)) ?? []), entryRow(entry, project === 'all')])
  const turn = (/** @type {string | null} */ to, /** @type {string} */ label) =>
    h('a', { class: 'button', href: link({ ...NO_PANEL, before: to }), 'data-key': label }, label)
  const [title, text] = before ? [t().nothingOlder, ''] : kind === 'handoffs' ? [t().emptyHandoffsTitle, t().emptyHandoffs] : [t().emptyTimelineTitle, t().emptyTimeline]
  return [
    ...problems.map(projectNotice),
    before && h('p', { class: 'pager' }, turn(null, t().newest)),
    ...[...days].map(([name, rows]) => h('section', { class: 'day' }, h('h2', {}, name), h('ol', { class: 'card rows' }, rows))),
    entries.length === 0 && emptyState(kind === 'handoffs' ? 'handoff' : 'conversation', title, text),
    older && h('p', { class: 'pager' }, turn(older, t().older)),
  ]
}

/**
 * @param {Entry} entry
 * @param {boolean} namesProject
 */
function entryRow(entry, namesProject) {
  const { project, at } = entry
  const isDeposit = 'packageId' in entry
  const opens = { class: 'title', dir: 'auto', href: panelLink(project, entry), 'data-row': true }
  const title = h('a', { ...opens, 'data-key': `${project} ${isDeposit ? entry.packageId : entry.sessionId}` }, entry.title || t().untitled)
  const where = namesProject && badge(projectName(project))
  const body = isDeposit ? depositDetails(project, entry, where) : [meta(where, ...conversationFacts(entry))]
  const picture = isDeposit ? 'handoff' : sourceIcon(entry.source)
  return h('li', { class: 'row' }, h('span', { class: `glyph ${picture}` }, icon(picture)), h('div', {}, title, body), h('time', { datetime: at }, clock(at)))
}

/**
 * @param {string} project
 * @param {Deposit} deposit
 * @param {HTMLElement | false} where
 */
function depositDetails(project, deposit, where) {
  const { teaser, status, draft, callsign, author, decisions, questions } = deposit
  const counts = [decisions > 0 && t().decisions(decisions), questions > 0 && t().questions(questions)]
  return [
    teaser && h('p', { class: 'teaser', dir: 'auto' }, teaser),
    meta(where, draft ? t().draft : t().handoff, author, callsign, ...counts, !draft && status !== 'complete' && statusBadge(status)),
    chip(project, deposit),
  ]
}

/**
 * @param {string} project
 * @param {Deposit} deposit
 */
function chip(project, { packageId, snapshot }) {
  if (!snapshot) return null
  const { shape, biggest } = snapshot
  const id = `tip-${project}-${packageId}`
  const size = typeof biggest?.lines === 'number' && ` · ${t().lines(biggest.lines)}`
  const tip = biggest && h('span', { id, role: 'tooltip' }, t().biggestFile, h('bdi', {}, biggest.path), size)
  const opens = { class: 'chip', href: panelLink(project, { packageId }, { files: true }), 'aria-describedby': tip && id, 'data-key': id }
  // Few fonts have the sign, so it is drawn.
  return h('p', { class: 'chip-line' }, h('a', opens, icon('grid'), h('span', { class: 'unseen', 'aria-hidden': 'true' }, '⌗ '), shapeText(shape)), tip)
}
