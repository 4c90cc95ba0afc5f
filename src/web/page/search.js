// Search as you type. The query and its filters live in the route.
/** @import { Answers, Params, View } from './types.js' */
import { api } from './api.js'
import { fill, h, icon, isForInputMethod, onTyped } from './dom.js'
import { hitRow } from './hit.js'
import { t } from './i18n.js'
import { known, projectNotice, projectsIn } from './projects.js'
import { amend, route } from './route.js'
import { focusRow } from './shell.js'
import { synthesisCard } from './synthesis.js'
import { emptyState, failure, notice, segmented, showChoice } from './widgets.js'

const PAGE = 20
const MOST_HITS = 200
const PERIODS = [1, 7, 30, 90]
/** A search by meaning runs a model, so it waits for a longer pause in the typing. */
const PAUSE_MS = { keyword: 80, semantic: 300 }

/**
 * @param {string} project
 * @returns {View}
 */
export function searchView(project) {
  const hasSemantic = () => projectsIn(project).some(({ semantic }) => semantic)
  const mode = () => (route().mode === 'semantic' || (!route().mode && hasSemantic()) ? 'semantic' : 'keyword')
  const wanted = () => ({ project, q: route().q?.trimStart() ?? '', mode: mode(), days: route().days, limit: Number(route().limit) || PAGE })

  const input = h('input', { type: 'search', maxlength: 2000, placeholder: t().searchFor, 'aria-label': t().searchFor, spellcheck: 'false', 'data-key': 'query', onkeydown })
  let typed = route().q ?? ''
  input.value = typed
  onTyped(input, () => PAUSE_MS[mode()], (q) => amend({ q: (typed = q), limit: null }))
  const modes = segmented(t().mode, Object.entries(t().modes), '', (choice) => amend({ mode: choice }))
  const periods = segmented(t().period, [...PERIODS.map((days) => /** @type {[string, string]} */ ([`${days}`, t().days(days)])), ['', t().anyTime]], '', (days) => amend({ days }))
  const [count, summary, results] = [h('span', { class: 'count', role: 'status' }), h('div'), h('div', { class: 'results' })]
  const synthesize = h('button', { disabled: true, onclick: () => fill(summary, synthesisCard(wanted(), () => synthesize.focus())) }, icon('spark'), t().synthesize)

  /** @param {ReturnType<typeof wanted>} asked */
  async function search(asked) {
    const answer = asked.q ? await api('GET search', asked).catch((/** @type {Error} */ error) => error) : null
    const hits = answer && 'hits' in answer ? answer.hits : []
    const offNotice = asked.mode === 'semantic' && !hasSemantic() && notice(t().semanticOff, 'info')
    const body = answer instanceof Error ? [failure(answer)] : answer ? hitList(asked, answer, hasSemantic()) : [emptyState('search', t().startTitle, t().start)]
    fill(results, offNotice, body)
    fill(count, hits.length > 0 && t().hits(hits.length, hits.length >= asked.limit))
    fill(summary)
    synthesize.disabled = hits.length === 0
  }

  let [answered, isSearching] = ['', false]
  const field = h('label', { class: 'field' }, icon('search'), input)
  return {
    element: h('div', {}, h('h1', { class: 'unseen' }, t().views.search), field, h('div', { class: 'toolbar' }, modes, periods, count, synthesize), summary, results),
    async refresh() {
      showChoice(modes, mode())
      showChoice(periods, route().days ?? '')
      // Back and Forward change the query too.
      if ((route().q ?? '') !== typed && !input.matches(':focus')) input.value = typed = route().q ?? ''
      if (isSearching) return
      // One search at a time, and then only the latest: fast typing must not queue up work.
      isSearching = true
      results.ariaBusy = 'true'
      while (answered !== (answered = JSON.stringify(wanted()))) await search(wanted())
      results.ariaBusy = null
      isSearching = false
    },
  }
}

/** @param {KeyboardEvent} event */
function onkeydown(event) {
  if (isForInputMethod(event) || !['ArrowDown', 'Enter'].includes(event.key)) return
  event.preventDefault()
  focusRow(1)
}

/**
 * @param {{ project: string, mode: string, days?: string, limit: number }} asked
 * @param {Answers['GET search']} answer
 * @param {boolean} hasSemantic
 */
function hitList({ project, mode, days, limit }, { hits, notices, problems }, hasSemantic) {
  const offer = (/** @type {string} */ label, /** @type {Params} */ changes) => h('button', { 'data-key': label, onclick: () => amend(changes) }, label)
  const wider = [
    days && offer(t().tryAnyTime, { days: null }),
    project !== 'all' && known.projects.length > 1 && offer(t().tryAllProjects, { project: 'all' }),
    mode === 'keyword' && offer(t().trySemantic, { mode: 'semantic' }),
  ]
  return [
    ...[...problems, ...notices.filter((about) => hasSemantic && projectsIn(about.project)[0]?.semantic)].map(projectNotice),
    hits.length > 0
      ? h('ol', { class: 'card rows' }, hits.map((hit) => hitRow(hit, project === 'all')))
      : emptyState('search', t().noHitsTitle, t().noHits, h('p', { class: 'pager' }, wider)),
    hits.length >= limit && limit < MOST_HITS && h('p', { class: 'pager' }, offer(t().more, { limit: limit + 3 * PAGE })),
  ]
}
