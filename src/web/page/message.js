// One message, as plain text. The only formatting is that fenced code is set as a block.
/** @import { Message } from './types.js' */
/** @typedef {{ project: string, session: string, marks: string[], sought?: number }} Style */
import { api } from './api.js'
import { fill, h, marked } from './dom.js'
import { moment, t } from './i18n.js'
import { explain, toast } from './widgets.js'

/** A line that opens or closes a block of code, and holds nothing else but a language's name. */
const FENCE = /^ {0,8}```[\w+#-]{0,12}[ \t]*\r?$/m
const MOST_MARKS = 200
/** Text is set in blocks of at most this length, so that the browser need lay out only those in view. */
const BLOCK = /[^]{1,8000}(?:\n|$)|[^]{1,8000}[\uDC00-\uDFFF]?/g

/**
 * @param {string} text
 * @param {string[]} words
 */
function withMarks(text, words) {
  const escaped = words.filter(Boolean).map((word) => word.slice(0, 300).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+'))
  if (escaped.length === 0) return [text]
  const found = [...text.matchAll(new RegExp(escaped.toSorted((a, b) => b.length - a.length).join('|'), 'gi'))].slice(0, MOST_MARKS)
  return marked(text, found.map(({ index, 0: match }) => ({ start: index, end: index + match.length })))
}

/**
 * @param {string} text
 * @param {string[]} marks
 */
function blocks(text, marks) {
  return text.split(FENCE).flatMap((part, n) => {
    const pieces = part.replace(/^[\r\n]+/, '').trimEnd().match(BLOCK) ?? []
    return pieces.map((piece) => h(n % 2 ? 'pre' : 'p', { class: pieces.length > 1 && 'long' }, withMarks(piece, marks)))
  })
}

/**
 * Fetches the rest of a message that came shortened.
 * @param {Message} message
 * @param {Style} style
 */
export async function showWhole(message, { project, session }) {
  const { messages } = await api('GET messages', { project, session, whole: message.seq })
  Object.assign(message, messages[0])
}

/**
 * @param {Message} message
 * @param {Style} style
 * @param {HTMLElement[]} [beneath]
 */
export function messageBlock(message, style, beneath = []) {
  const { seq, role, at } = message
  const body = h('div', { class: 'body' })
  const onclick = () => showWhole(message, style).then(draw, (error) => toast(explain(error)))
  const draw = () => fill(body, blocks(message.text, style.marks), message.cut && h('button', { class: 'small', onclick }, t().showAll))
  draw()
  const header = h('header', {}, h('b', {}, t().roles[role]), h('time', {}, moment(at)), h('span', {}, `#${seq}`))
  return h('div', { class: `message ${role}${seq === style.sought ? ' sought' : ''}` }, header, body, beneath)
}
