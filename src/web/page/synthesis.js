// Synthesize: first what would be sent, then, after a click on Send, the summary with its sources.
/** @import { Answers, Params } from './types.js' */
import { api, ApiError } from './api.js'
import { fill, focusKey, h, icon } from './dom.js'
import { hitLink } from './hit.js'
import { day, t } from './i18n.js'
import { projectName } from './projects.js'
import { copyButton, explain, iconButton, meta, notice, prose, segmented } from './widgets.js'

/**
 * @param {Params} search
 * @param {() => void} onClose
 */
export function synthesisCard(search, onClose) {
  const body = h('div', { 'aria-live': 'polite' }, h('p', { class: 'hint' }, t().loading))
  let depth = 'standard'
  const depths = segmented(t().depth, Object.entries(t().depths), depth, (choice) => preview((depth = choice)))

  /**
   * @param {string} asked the depth
   * @param {string} [problem] what went wrong with the last try
   */
  async function preview(asked, problem) {
    const plan = await api('GET synthesis', { ...search, depth: asked }).catch((/** @type {Error} */ error) => error)
    if (asked !== depth) return
    if (plan instanceof Error) return fill(body, notice(explain(plan)))
    depths.hidden = !plan.hasKey
    if (!plan.hasKey) return fill(body, h('p', {}, prose(t().noKey)))
    const exactly = h('details', { class: 'fold' }, h('summary', {}, t().exactly), h('pre', { tabindex: 0 }, JSON.stringify(plan.request, null, 2)))
    const button = h('button', { class: 'primary', 'data-key': 'send', onclick: () => send(asked, plan) }, t().send)
    fill(body, problem && notice(problem), h('p', {}, prose(problem ? t().willSend(plan) : `${t().willSend(plan)} ${t().notSentYet}`)), exactly, h('footer', {}, button))
    if (problem) focusKey(body, 'send')
  }

  /**
   * @param {string} asked
   * @param {Answers['GET synthesis']} plan
   */
  async function send(asked, { hash, model }) {
    card.focus({ preventScroll: true })
    fill(body, h('p', { class: 'hint working' }, t().writing))
    depths.inert = true
    const answer = await api('POST synthesis', { ...search, depth: asked, hash }).catch((/** @type {Error} */ error) => error)
    depths.inert = false
    if (answer instanceof Error) return preview(asked, answer instanceof ApiError && answer.code === 'SRELAY_REFUSED' ? t().hitsChanged : explain(answer))
    fill(body, summary(answer, model, search.project === 'all'))
  }

  const close = iconButton('close', t().close, () => {
    card.remove()
    onClose()
  })
  const card = h('section', { class: 'card synthesis', tabindex: -1 }, h('header', {}, h('h2', {}, icon('spark'), t().synthesize), depths, close), body)
  void preview(depth)
  return card
}

/**
 * @param {Answers['POST synthesis']} answer
 * @param {string} model
 * @param {boolean} namesProjects
 */
function summary({ parts, truncated, sources }, model, namesProjects) {
  const citation = (/** @type {number} */ n) => h('a', { class: 'citation', href: hitLink(sources[n - 1]), title: sources[n - 1].title }, `${n}`)
  const shown = parts.map((part) => (typeof part === 'string' ? part : part ? citation(part) : h('span', { class: 'citation false' }, '?')))
  const cited = sources.flatMap((hit, n) => (parts.includes(n + 1) ? [{ ...hit, n: n + 1 }] : []))
  const source = (/** @type {(typeof cited)[number]} */ hit) =>
    h('li', {}, h('span', { class: 'citation' }, `${hit.n}`), h('a', { href: hitLink(hit), dir: 'auto' }, hit.title || t().untitled), meta(namesProjects && projectName(hit.project), day(hit.at)))
  const text = parts.map((part) => (typeof part === 'string' ? part : `[${part ?? '?'}]`)).join('')
  const withSources = [text, '', ...cited.map(({ n, title, packageId, sessionId }) => `[${n}] ${title ?? ''} (${packageId ?? sessionId})`)].join('\n')
  const warnings = [cited.length === 0 && t().uncited, parts.includes(null) && t().falseCitation, truncated && t().cutShort]
  return [
    h('p', { class: 'answer', dir: 'auto' }, shown),
    ...warnings.map((warning) => warning && notice(warning)),
    h('ol', { class: 'sources' }, cited.map(source)),
    h('footer', {}, h('p', { class: 'hint' }, prose(t().writtenBy(model))), copyButton(t().copy, withSources)),
  ]
}
