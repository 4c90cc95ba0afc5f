// The brief as agents get it, line by line, and beneath it what it leaves out.
/** @import { Answers, BriefLine, Item, Project, View } from './types.js' */
import { api } from './api.js'
import { drawer, h, icon } from './dom.js'
import { day, moment, number, t } from './i18n.js'
import { itemActions, itemBadge } from './items.js'
import { known, projectName } from './projects.js'
import { panelLink, sourceLink, viewLink } from './route.js'
import { settings } from './settings.js'
import { badge, bar, copyButton, emptyState, heading, meta, notice, sentence } from './widgets.js'

/** The start of an item's line, which is set apart but not changed. */
const DATED = /^(- (?:\[[\d-]+\] )?)(.*)$/s

/**
 * @param {string} project
 * @returns {View}
 */
export function briefView(project) {
  if (project === 'all') return projectChooser()
  const sheet = h('div')
  const draw = drawer(sheet, (/** @type {Answers['GET brief']} */ brief) => [
    brief.withheld && notice(sentence(brief.withheld), 'info'),
    brief.lines.length > 0 ? briefSheet(project, brief) : emptyBrief(brief.text),
  ])
  const lists = [
    itemList(project, false, [t().leftOut, t().leftOutHint, t().noneLeftOut]),
    itemList(project, true, [t().closedItems, t().closedHint, t().noneClosed]),
  ]
  return {
    element: h('div', {}, heading(t().views.brief, t().briefLead), sheet, lists.map((list) => list.element)),
    async refresh() {
      draw(await api('GET brief', { project, lang: settings.lang }))
      await Promise.all(lists.map((list) => list.refresh()))
    },
  }
}

/** @param {string} told */
const emptyBrief = (told) =>
  h('div', { class: 'card' }, emptyState('brief', t().emptyBriefTitle, t().emptyBrief, h('p', {}, t().toldInstead), h('blockquote', {}, told)))

/**
 * @param {string} project
 * @param {Answers['GET brief']} brief
 */
function briefSheet(project, { text, lines, budget }) {
  const used = h('span', {}, t().used(number(text.length), number(budget)))
  const footer = h('footer', {}, bar(text.length / budget), used, copyButton(t().copy, text))
  return h('section', { class: 'card sheet' }, h('ol', {}, lines.map((line, n) => briefLine(project, line, n))), footer)
}

/**
 * @param {string} project
 * @param {BriefLine} line
 * @param {number} position
 */
function briefLine(project, { text, part, item, packageId }, position) {
  const opens = { class: 'text', 'data-row': true, 'data-key': item?.id ?? `line ${position}` }
  if (packageId) return h('li', { class: part }, h('a', { ...opens, href: panelLink(project, { packageId }) }, text))
  if (!item) return h('li', { class: part }, h('span', { class: 'text' }, text))
  const [, date, rest] = DATED.exec(text) ?? ['', '', text]
  const anchor = h('a', { ...opens, href: sourceLink(project, item) }, h('span', { class: 'date' }, date), h('bdi', {}, rest))
  const pin = item.pinned && h('span', { class: 'pin', role: 'img', 'aria-label': t().done.pin }, icon('pin'))
  return h('li', { class: 'line' }, pin, anchor, itemActions(project, item))
}

/**
 * A list that is fetched only while it is open.
 * @param {string} project
 * @param {boolean} closed
 * @param {string[]} words its title, its hint, and what it says when empty
 * @returns {View}
 */
function itemList(project, closed, [title, hint, none]) {
  const body = h('div')
  const row = (/** @type {Item} */ item) => {
    const anchor = h('a', { class: 'text', dir: 'auto', href: sourceLink(project, item), 'data-row': true, 'data-key': item.id }, item.text)
    return h('li', { class: 'line' }, itemBadge(item), anchor, h('time', {}, day(item.at)), itemActions(project, item))
  }
  const draw = drawer(body, (/** @type {Item[]} */ items) => [
    h('p', { class: 'hint' }, items.length > 0 ? hint : none),
    items.length > 0 && h('ul', { class: 'card sheet' }, items.map(row)),
  ])
  const refresh = async () => (element.open ? draw((await api('GET items', { project, closed })).items) : undefined)
  // A failure here fails the next poll too, which shows it.
  const element = h('details', { class: 'fold beneath', ontoggle: () => refresh().catch(() => {}) }, h('summary', {}, title), body)
  return { element, refresh }
}

/** @returns {View} */
function projectChooser() {
  const grid = h('ul', { class: 'projects' })
  const card = (/** @type {Project} */ { id, root, problem, conversations = 0, handoffs = 0, lastAt }) => {
    const totals = problem ? badge(t().unreadable, 'danger') : meta(t().conversations(conversations), t().handoffs(handoffs), moment(lastAt))
    const opens = { class: 'card', href: viewLink('brief', id), 'data-row': true, 'data-key': id }
    return h('li', {}, h('a', opens, h('h2', {}, projectName(id)), h('p', { class: 'path' }, root), totals))
  }
  const draw = drawer(grid, (/** @type {Project[]} */ projects) => projects.map(card))
  return { element: h('div', {}, heading(t().views.brief, t().pickProject), grid), refresh: async () => draw(known.projects) }
}
