// A conversation in the panel: its heading, a way to find text in it, and its transcript.
/** @import { Conversation, Item, View } from './types.js' */
import { api } from './api.js'
import { drawer, h, isForInputMethod, onTyped } from './dom.js'
import { moment, number, t } from './i18n.js'
import { itemCard } from './items.js'
import { projectName } from './projects.js'
import { createTranscript } from './transcript.js'
import { badge, copyButton, explain, iconButton, meta, notice, sourceName, toast } from './widgets.js'

const FIND_PAUSE_MS = 150

/** @param {Conversation} conversation */
export const conversationFacts = ({ source, messages, subagent, imported }) => [
  sourceName(source),
  source !== 'note' && t().messages(messages),
  subagent && t().subagent,
  imported && t().imported,
]

/**
 * @param {string} project
 * @param {string} session
 * @param {{ seq: number, mark?: string, item?: string }} sought the message to open at, and what to point out in it
 * @returns {View}
 */
export function conversationPanel(project, session, { seq, mark, item }) {
  const [about, loose] = [h('div'), h('div', { class: 'loose' })]
  const transcript = createTranscript(project, session, loose, item)
  const drawAbout = drawer(about, (/** @type {Conversation} */ it) => [
    h('h2', { id: 'panel-title', dir: 'auto' }, it.title || t().untitled),
    meta(badge(projectName(project)), ...conversationFacts(it), moment(it.createdAt)),
  ])
  // Archiving removes messages and keeps what they decided.
  const drawLoose = drawer(loose, (/** @type {{ items: Item[], hasText: boolean }} */ { items, hasText }) => [
    !hasText && notice(t().noText, 'info'),
    ...items.map((it) => itemCard(project, it, it.id === item)),
  ])
  const tools = h('div', { class: 'toolbar' }, finder(project, session, transcript.goTo), copyButton(t().copyId, session))
  let isFirst = true
  return {
    element: h('article', {}, h('header', {}, about, tools), transcript.element),
    async refresh() {
      const { seqs, items, ...conversation } = await api('GET conversation', { project, session })
      const present = new Set(seqs)
      drawAbout(conversation)
      drawLoose({ items: items.filter((it) => !present.has(it.seq)), hasText: seqs.length > 0 })
      transcript.update(seqs, items)
      if (isFirst && present.has(seq)) {
        isFirst = false
        const words = items.find((it) => it.id === item)?.text.replace(/[.。…]+$/, '')
        await transcript.goTo(seq, words ? [words] : (mark?.split('\n') ?? []))
      }
    },
  }
}

/**
 * @param {string} project
 * @param {string} session
 * @param {(seq: number | undefined, marks: string[]) => Promise<void>} goTo
 */
function finder(project, session, goTo) {
  const count = h('span', { class: 'count', role: 'status' })
  let found = { q: '', seqs: /** @type {number[]} */ ([]), at: 0 }
  const step = (/** @type {number} */ by) => {
    const { q, seqs, at } = found
    found.at = (at + by + seqs.length) % (seqs.length || 1)
    count.textContent = q && `${number(Math.min(found.at + 1, seqs.length))} / ${number(seqs.length)}`
    goTo(seqs[found.at], q ? [q] : []).catch((error) => toast(explain(error)))
  }
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === 'Enter' && !isForInputMethod(event)) step(event.shiftKey ? -1 : 1)
  }
  const input = h('input', { type: 'search', maxlength: 200, placeholder: t().find, 'aria-label': t().find, onkeydown })
  onTyped(input, () => FIND_PAUSE_MS, async (q) => {
    const answer = q ? await api('GET find', { project, session, q }).catch((error) => toast(explain(error))) : { seqs: [] }
    if (!answer || q !== input.value) return
    found = { q, seqs: answer.seqs, at: 0 }
    step(0)
  })
  return h('div', { class: 'finder' }, input, count, iconButton('up', t().previous, () => step(-1)), iconButton('down', t().next, () => step(1)))
}
