// Building elements. A string only ever becomes a text node or an attribute's value.
/** @import { Span } from './types.js' */
/** @typedef {Node | string | false | null | undefined} Child */

/** These reorder the text around them, so they are spelled out. */
const BIDI_CONTROLS = /[\u202A-\u202E\u2066-\u2069]/g

/** @param {string} text */
export const harmless = (text) => text.replace(BIDI_CONTROLS, (c) => `<U+${c.charCodeAt(0).toString(16).toUpperCase()}>`)

/** @param {(Child | Child[])[]} children */
const nodes = (children) => children.flat().flatMap((child) => (child ? [typeof child === 'string' ? harmless(child) : child] : []))

/**
 * An element. Among the attributes, a function is a listener, and false or null is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} [attributes]
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag)
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice(2), value)
    else if (value || value === 0) element.setAttribute(name, value === true ? '' : harmless(String(value)))
  }
  element.append(...nodes(children))
  return element
}

/**
 * Replaces an element's content. If that takes the focus away, it goes to whatever now has the same `data-key`,
 * or else to the row that has taken its row's place.
 * @param {HTMLElement} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  const focused = document.activeElement
  const key = focused instanceof HTMLElement && element.contains(focused) ? focused.dataset.key : undefined
  const position = key ? rowsIn(element).findIndex(holdsFocus) : -1
  element.replaceChildren(...nodes(children))
  if (key) focusKey(element, key)
  if (position < 0 || element.contains(document.activeElement)) return
  const rows = rowsIn(element)
  rows[Math.min(position, rows.length - 1)]?.focus({ preventScroll: true })
}

/** @param {ParentNode} within */
export const rowsIn = (within) => [...within.querySelectorAll('[data-row]')].filter((row) => row instanceof HTMLElement).filter((row) => row.checkVisibility())

/** @param {HTMLElement} row */
export const holdsFocus = (row) => row.closest('li')?.contains(document.activeElement)

/**
 * @param {HTMLElement} within
 * @param {string} key
 */
export function focusKey(within, key) {
  const found = within.querySelector(`[data-key="${CSS.escape(key)}"]`)
  if (found instanceof HTMLElement) found.focus({ preventScroll: true })
}

/**
 * A function that fills `element`, but only if the data differs from last time: polling must not disturb a reader.
 * @template Data
 * @param {HTMLElement} element
 * @param {(data: Data) => Child | Child[]} draw
 */
export function drawer(element, draw) {
  let last = ''
  return (/** @type {Data} */ data) => {
    const now = JSON.stringify(data)
    if (now !== last) fill(element, draw(data))
    last = now
  }
}

/**
 * @param {string} text
 * @param {Span[]} spans in order, and apart
 */
export function marked(text, spans) {
  const parts = spans.flatMap(({ start, end }, n) => [text.slice(spans[n - 1]?.end ?? 0, start), h('mark', {}, text.slice(start, end))])
  return [...parts, text.slice(spans.at(-1)?.end ?? 0)]
}

/**
 * Calls `settled` with a field's value as it is typed, but never with an input method's unfinished spelling.
 * @param {HTMLInputElement} input
 * @param {() => number} pause in milliseconds
 * @param {(value: string) => void} settled
 */
export function onTyped(input, pause, settled) {
  let timer = 0
  const schedule = (/** @type {Event} */ event) => {
    clearTimeout(timer)
    const isComposing = event.type === 'compositionstart' || (event instanceof InputEvent && event.isComposing)
    if (!isComposing) timer = setTimeout(() => input.isConnected && settled(input.value), pause())
  }
  for (const name of ['input', 'compositionstart', 'compositionend']) input.addEventListener(name, schedule)
}

/**
 * Safari ends the composition before it sends the key that ended it, which then has the code 229.
 * @param {KeyboardEvent} event
 */
export const isForInputMethod = (event) => event.isComposing || event.keyCode === 229

const ICONS = {
  brief: 'M6 3h9l4 4v14H6zM9.5 12h6M9.5 16h6',
  timeline: 'M3 12h4l3-7 4 14 3-7h4',
  search: 'M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M15.5 15.5 20 20',
  conversation: 'M4 5h16v11H10l-4 4v-4H4z',
  handoff: 'M4 8l8-4 8 4v8l-8 4-8-4zM4 8l8 4 8-4M12 12v8',
  note: 'M4 20l1-4L16 5l3 3L8 19z',
  pin: 'M9 4h6l-.5 6 3 4h-11l3-4zM12 14v6',
  close: 'M6 6l12 12M18 6 6 18',
  copy: 'M9 9h11v11H9zM15 5V4H4v11h1',
  spark: 'M12 3l2.2 6.8L21 12l-6.8 2.2L12 21l-2.2-6.8L3 12l6.8-2.2z',
  theme: 'M20 14A8 8 0 1 1 10 4a6.5 6.5 0 0 0 10 10',
  grid: 'M9 4v16M15 4v16M4 9h16M4 15h16',
  up: 'M6 15l6-6 6 6',
  down: 'M6 9l6 6 6-6',
}
/** @typedef {keyof typeof ICONS} Icon */

/** @param {Icon} name */
export function icon(name) {
  const [svg, path] = ['svg', 'path'].map((tag) => document.createElementNS('http://www.w3.org/2000/svg', tag))
  path.setAttribute('d', ICONS[name])
  svg.setAttribute('viewBox', '0 0 24 24')
  svg.setAttribute('aria-hidden', 'true')
  svg.append(path)
  return svg
}
