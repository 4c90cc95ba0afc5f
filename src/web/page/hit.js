// One search result, which expands in place.
/** @import { Answers, Hit } from './types.js' */
import { api } from './api.js'
import { drawer, fill, h, icon, marked } from './dom.js'
import { handoffSections } from './handoff.js'
import { day, t } from './i18n.js'
import { CORRECTED } from './items.js'
import { messageBlock } from './message.js'
import { projectName } from './projects.js'
import { panelLink } from './route.js'
import { badge, copyButton, explain, meta, notice, sourceIcon, sourceName } from './widgets.js'

/** @param {Hit} hit */
const matchedWords = ({ snippet, matches }) => [...new Set(matches.map(({ start, end }) => snippet.slice(start, end)))]

/** @param {Hit} hit */
export const hitLink = (hit) => panelLink(hit.project, hit, { seq: hit.seq, mark: matchedWords(hit).join('\n') })

/**
 * @param {Hit} hit
 * @param {boolean} namesProject
 */
export function hitRow(hit, namesProject) {
  const { project, title, source, at, snippet, matches, viaSemantic } = hit
  const id = hit.packageId ?? hit.sessionId
  const picture = sourceIcon(source)
  const summary = h(
    'summary',
    { class: 'row', 'data-row': true, 'data-key': `${project} ${id}` },
    h('span', { class: `glyph ${picture}` }, icon(picture)),
    h(
      'div',
      {},
      h('p', { class: 'title', dir: 'auto' }, title || t().untitled),
      h('p', { class: 'snippet', dir: 'auto' }, marked(snippet, matches)),
      meta(namesProject && badge(projectName(project)), sourceName(source), day(at), viaSemantic && t().byMeaning),
    ),
    icon('down'),
  )
  const body = h('div')
  const open = h('a', { class: 'button', href: hitLink(hit), 'data-key': `open ${project} ${id}` }, hit.packageId ? t().openHandoff : t().openConversation)
  const footer = h('footer', {}, open, h('code', {}, id), copyButton(t().copyId, id))
  const load = hit.packageId ? handoffLoader(hit, body) : () => showMessages(hit, body)
  const ontoggle = () => details.open && load().catch((error) => fill(body, notice(explain(error))))
  const details = h('details', { class: 'hit', ontoggle }, summary, h('div', { class: 'expansion' }, body, footer))
  return h('li', {}, details)
}

// A handoff's decisions can be corrected where they are expanded.
addEventListener(CORRECTED, () => {
  for (const expanded of document.querySelectorAll('.hit[open]:has(.item)')) expanded.dispatchEvent(new Event('toggle'))
})

/**
 * @param {Hit} hit
 * @param {HTMLElement} body
 */
function handoffLoader({ project, packageId }, body) {
  const draw = drawer(body, (/** @type {Answers['GET package']} */ answer) => [meta(answer.callsign), ...handoffSections(project, answer)])
  return async () => draw(await api('GET package', { project, id: packageId }))
}

/**
 * The matching message, between its neighbours.
 * @param {Hit} hit
 * @param {HTMLElement} body
 */
async function showMessages(hit, body) {
  const { project, sessionId: session, seq } = hit
  const { messages } = await api('GET messages', { project, session, around: seq })
  const blocks = messages.map((message) => messageBlock(message, { project, session, marks: matchedWords(hit), sought: seq }))
  fill(body, blocks.length > 0 ? blocks : notice(t().noText, 'info'))
  for (const text of body.querySelectorAll('.body')) text.scrollTop = (text.querySelector('mark')?.offsetTop ?? 0) - text.clientHeight / 3
}
