// A handoff package: in the panel, and in brief inside a search result.
/** @import { Answers, Package, View } from './types.js' */
/** @import { Child } from './dom.js' */
import { api } from './api.js'
import { drawer, h } from './dom.js'
import { moment, named, t } from './i18n.js'
import { itemCard } from './items.js'
import { projectName } from './projects.js'
import { panelLink } from './route.js'
import { driftList, snapshotPanel } from './snapshot.js'
import { badge, copyButton, meta, notice } from './widgets.js'

/** @param {string} status */
export function statusBadge(status) {
  const tone = ['blocked', 'rejected'].includes(status) ? 'danger' : ['complete', 'approved'].includes(status) ? 'accent' : 'warning'
  return badge(named(t().statuses, status), tone)
}

/**
 * @param {string} title
 * @param {Child[]} body
 */
const section = (title, body) => body.some(Boolean) && h('section', { class: 'part' }, h('h3', {}, title), body)

/** @param {string} text */
const paragraph = (text) => text && h('p', { class: 'written' }, text)

/**
 * What its author wrote.
 * @param {string} project
 * @param {Answers['GET package']} answer
 * @param {string} [soughtItem]
 */
export function handoffSections(project, { package: it, items }, soughtItem) {
  // A draft's decisions are not the project's, so there is nothing to correct.
  const list = (/** @type {boolean} */ questions) =>
    items.length > 0
      ? items.filter(({ kind }) => (kind === 'question') === questions).map((item) => itemCard(project, item, item.id === soughtItem))
      : (questions ? it.open_questions : it.decisions_made).map(paragraph)
  const paths = it.deliverables.map(({ path }) => h('li', {}, h('code', {}, path)))
  return [
    it.shared?.released === false && notice(t().unreleased, 'info'),
    paragraph(it.description),
    section(t().sections.note, [paragraph(it.handoff_note)]),
    section(t().sections.decisions, list(false)),
    section(t().sections.questions, list(true)),
    section(t().sections.deliverables, [paths.length > 0 && h('ul', { class: 'paths' }, paths)]),
  ]
}

/**
 * @param {string} project
 * @param {string} id
 * @param {{ item?: string, showsFiles: boolean }} sought
 * @returns {View}
 */
export function handoffPanel(project, id, { item, showsFiles }) {
  const [header, written, context] = [h('header'), h('div'), h('div')]
  const drawHeader = drawer(header, (/** @type {Answers['GET package']} */ { package: it, callsign, conversation }) => [
    h('h2', { id: 'panel-title', dir: 'auto' }, it.title),
    meta(badge(projectName(project)), t().handoff, it.shared?.author, callsign, moment(it.created_at), ...it.tags.map((tag) => `#${tag}`), statusBadge(it.status)),
    h(
      'div',
      { class: 'toolbar' },
      conversation && h('a', { class: 'button', href: panelLink(project, { sessionId: conversation }) }, t().itsConversation),
      it.parent_package_id && h('a', { class: 'button', href: panelLink(project, { packageId: it.parent_package_id }) }, t().parent),
      copyButton(t().copyId, it.package_id),
    ),
  ])
  const drawWritten = drawer(written, (/** @type {Answers['GET package']} */ answer) => handoffSections(project, answer, item))
  // The table's order and filter outlast a change of drift.
  const table = { column: /** @type {const} */ ('lines'), direction: -1, filter: '', category: '' }
  const drawContext = drawer(context, (/** @type {Pick<Package, 'context_snapshot' | 'drift'>} */ { context_snapshot: snapshot, drift }) =>
    snapshot ? snapshotPanel(snapshot, drift, table) : drift.changed.length + drift.gone.length > 0 && driftList(drift),
  )
  let isFirst = true
  return {
    element: h('article', {}, header, h('div', { class: 'scroller', tabindex: 0, 'data-key': 'scroller' }, written, context)),
    async refresh() {
      const answer = await api('GET package', { project, id })
      drawHeader(answer)
      drawWritten(answer)
      drawContext({ context_snapshot: answer.package.context_snapshot, drift: answer.package.drift })
      if (isFirst) (showsFiles ? context : written.querySelector('.sought'))?.scrollIntoView({ block: showsFiles ? 'start' : 'nearest' })
      isFirst = false
    },
  }
}
