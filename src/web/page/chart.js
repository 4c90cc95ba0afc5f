// The totals, and a column for each of the last days, in the browser's own time zone.
/** @import { Answers, View } from './types.js' */
/** @typedef {{ start: number, end: string, conversations: number, handoffs: number }} Day */
import { api } from './api.js'
import { drawer, h } from './dom.js'
import { day, midnight, number, t } from './i18n.js'
import { projectsIn } from './projects.js'
import { link, NO_PANEL } from './route.js'

const DAY_MS = 86_400_000
const MONTH = 30
const QUARTER = 90

/**
 * @param {string} project
 * @returns {View}
 */
export function activityChart(project) {
  const [totals, chart] = [h('dl', { class: 'totals' }), h('figure', { class: 'chart' })]
  const drawTotals = drawer(totals, (/** @type {[string, number][]} */ pairs) => pairs.map(([name, count]) => h('div', {}, h('dt', {}, name), h('dd', {}, number(count)))))
  const drawChart = drawer(chart, columns)
  return {
    element: h('section', { class: 'card activity' }, totals, chart),
    async refresh() {
      const { buckets } = await api('GET activity', { project })
      const total = (/** @type {'conversations' | 'handoffs' | 'messages'} */ name) => projectsIn(project).reduce((sum, it) => sum + (it[name] ?? 0), 0)
      const lastDay = buckets.filter(([ms]) => ms > Date.now() - DAY_MS).reduce((sum, [, talks, deposits]) => sum + talks + deposits, 0)
      const words = t().totals
      drawTotals([[words.conversations, total('conversations')], [words.handoffs, total('handoffs')], [words.messages, total('messages')], [words.lastDay, lastDay]])
      drawChart(byDay(buckets))
    },
  }
}

/**
 * A month, or a quarter if anything happened before that month.
 * @param {Answers['GET activity']['buckets']} buckets in order
 * @returns {Day[]}
 */
function byDay(buckets) {
  const length = buckets.some(([ms]) => ms < midnight(1 - MONTH).getTime()) ? QUARTER : MONTH
  return Array.from({ length }, (_, n) => {
    const [start, end] = [midnight(n + 1 - length).getTime(), midnight(n + 2 - length)]
    const within = buckets.filter(([ms]) => ms >= start && ms < end.getTime())
    const sum = (/** @type {1 | 2} */ column) => within.reduce((count, bucket) => count + bucket[column], 0)
    return { start, end: end.toISOString(), conversations: sum(1), handoffs: sum(2) }
  })
}

/** @param {Day[]} days */
function columns(days) {
  const most = Math.max(4, ...days.map(({ conversations, handoffs }) => conversations + handoffs))
  const part = (/** @type {string} */ kind, /** @type {number} */ count) => {
    const element = h('span', { class: kind })
    element.style.height = `${(count / most) * 100}%`
    return count > 0 && element
  }
  const column = (/** @type {Day} */ { start, end, conversations, handoffs }, /** @type {number} */ n) => {
    const label = [day(start), t().conversations(conversations), t().handoffs(handoffs)].join(' · ')
    const isToday = n === days.length - 1
    const onclick = () => (location.hash = link({ ...NO_PANEL, before: isToday ? null : end }))
    const attributes = { 'aria-label': label, title: label, tabindex: isToday ? 0 : -1, 'data-key': end, onclick }
    return h('button', attributes, part('handoffs', handoffs), part('conversations', conversations))
  }
  const legend = /** @type {const} */ (['conversations', 'handoffs']).map((kind) => h('span', { class: 'legend' }, h('i', { class: kind }), t().totals[kind]))
  return [
    h('div', { role: 'toolbar', 'aria-label': t().activity, onkeydown: stepAlong }, days.map(column)),
    h('figcaption', {}, h('span', {}, day(days[0].start)), h('span', {}, legend), h('span', {}, t().today)),
  ]
}

/**
 * The chart is one stop for Tab, and the arrow keys move within it.
 * @param {KeyboardEvent & { target: HTMLElement }} event
 */
function stepAlong({ key, target }) {
  const next = { ArrowLeft: target.previousElementSibling, ArrowRight: target.nextElementSibling }[key]
  if (next instanceof HTMLElement) next.focus()
}
