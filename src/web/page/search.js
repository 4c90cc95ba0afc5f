// Search as you type. The query and its filters live in the route.
/** @import { Answers, Params, View } from './types.js' */
/** @typedef {{ project: string, q: string, mode: string, days?: string, limit: number }} Asked */
import { api } from './api.js'
import { drawer, fill, h, icon, isForInputMethod, onTyped } from './dom.js'
import { hitRow } from './hit.js'
import { t } from './i18n.js'
import { known, projectName, projectNotice, projectsIn } from './projects.js'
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

  const draw = drawer(results, (/** @type {{ asked: Asked, answer: Answers['GET search'] | Error | null }} */ { asked, answer }) => [
    asked.mode === 'semantic' && semanticNotice(project),
    ...(answer instanceof Error ? [failure(answer)] : answer ? hitList(asked, answer) : [emptyState('search', t().startTitle, t().start)]),
  ])
  let [answered, subject, hasHits, isSearching] = ['', '', false, false]

  /** @param {Asked} asked */
  async function search(asked) {
    const answer = asked.q ? await api('GET search', asked).catch((/** @type {Error} */ error) => error) : null
    const found = answer && 'hits' in answer ? answer.hits.length : 0
    draw({ asked, answer })
    fill(count, found > 0 && t().hits(found, found >= asked.limit))
    // A summary has been paid for, so asking for more hits does not remove it.
    const about = JSON.stringify({ ...asked, limit: null })
    if (about !== subject) fill(summary)
    ;[answered, subject, hasHits] = [JSON.stringify(asked), about, found > 0]
    synthesize.disabled = !hasHits
  }

  const field = h('label', { class: 'field' }, icon('search'), input)
  return {
    element: h('div', {}, h('h1', { class: 'unseen' }, t().views.search), field, h('div', { class: 'toolbar' }, modes, periods, count, synthesize), summary, results),
    async refresh() {
      showChoice(modes, mode())
      showChoice(periods, route().days ?? '')
      // Back and Forward change the query too.
      if ((route().q ?? '') !== typed) input.value = typed = route().q ?? ''
      // Hits stay as they are while they are being read. A search that had none is tried again.
      if (isSearching || (hasHits && answered === JSON.stringify(wanted()))) return
      // One search at a time, and then only the latest: fast typing must not queue up work.
      isSearching = true
      results.ariaBusy = 'true'
      do await search(wanted())
      while (answered !== JSON.stringify(wanted()))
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

/** @param {string} project */
function semanticNotice(project) {
  const off = projectsIn(project).filter(({ semantic }) => !semantic)
  const text = off.length === projectsIn(project).length ? t().semanticOff : t().semanticOffIn(off.map(({ id }) => projectName(id)).join(', '))
  return off.length > 0 && notice(text, 'info')
}

/**
 * @param {Asked} asked
 * @param {Answers['GET search']} answer
 */
function hitList({ project, mode, days, limit }, { hits, notices, problems }) {
  const offer = (/** @type {string} */ label, /** @type {Params} */ changes) => h('button', { 'data-key': label, onclick: () => amend(changes) }, label)
  const wider = [
    days && offer(t().tryAnyTime, { days: null }),
    project !== 'all' && known.projects.length > 1 && offer(t().tryAllProjects, { project: 'all' }),
    mode === 'keyword' && offer(t().trySemantic, { mode: 'semantic' }),
  ]
  return [
    ...[...problems, ...notices.filter((about) => projectsIn(about.project)[0]?.semantic)].map(projectNotice),
    hits.length > 0
      ? h('ol', { class: 'card rows' }, hits.map((hit) => hitRow(hit, project === 'all')))
      : emptyState('search', t().noHitsTitle, t().noHits, h('p', { class: 'pager' }, wider)),
    hits.length >= limit && limit < MOST_HITS && h('p', { class: 'pager' }, offer(t().more, { limit: limit + 3 * PAGE })),
  ]
}
