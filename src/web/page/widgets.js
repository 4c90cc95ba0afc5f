// Small pieces that several views use.
/** @import { Child, Icon } from './dom.js' */
import { ApiError } from './api.js'
import { h, icon } from './dom.js'
import { named, t } from './i18n.js'

const TOAST_MS = 7000
const CLIENTS = { 'claude-code': 'Claude Code', codex: 'Codex', dsh: 'DSH', zcode: 'ZCode', qoder: 'Qoder', trae: 'Trae' }

/**
 * A sentence of ours or the server's, with its commands set as code.
 * @param {string} text
 */
export const prose = (text) => text.split('`').map((part, n) => (n % 2 ? h('code', {}, part) : part))

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1)

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof ApiError && error.status === 0) return t().stopped
  const gist = error instanceof ApiError ? (t().gists[error.code] ?? '') : ''
  return gist + sentence(error instanceof Error ? error.message : String(error))
}

/**
 * @param {Icon} picture
 * @param {string} title
 * @param {string} text
 * @param {Child[]} more
 */
export const emptyState = (picture, title, text, ...more) =>
  h('div', { class: 'empty' }, icon(picture), h('h2', {}, title), h('p', {}, prose(text)), more)

/** @param {unknown} error */
export const failure = (error) => h('div', { role: 'alert' }, emptyState('close', t().failed, explain(error)))

/**
 * @param {string} text
 * @param {'info' | 'warning'} [tone]
 */
export const notice = (text, tone = 'warning') => h('p', { class: `notice ${tone}` }, prose(text))

/**
 * @param {string} text
 * @param {string} [tone]
 */
export const badge = (text, tone = '') => h('span', { class: `badge ${tone}` }, text)

/** @param {Child[]} parts */
export const meta = (...parts) => h('p', { class: 'meta' }, parts.map((part) => part && h('bdi', {}, part)))

/** @param {string} source */
export const sourceName = (source) => named({ ...CLIENTS, note: t().note, package: t().handoff }, source)

/**
 * @param {string} source
 * @returns {Icon}
 */
export const sourceIcon = (source) => (source === 'package' ? 'handoff' : source === 'note' ? 'note' : 'conversation')

/**
 * @param {Icon} picture
 * @param {string} label
 * @param {() => unknown} onclick
 */
export const iconButton = (picture, label, onclick) => h('button', { class: 'quiet square', 'aria-label': label, title: label, onclick }, icon(picture))

let groups = 0

/**
 * One choice among a few. These are radio buttons, so the arrow keys work.
 * @param {string} label
 * @param {[value: string, name: string][]} choices
 * @param {string} chosen
 * @param {(value: string) => unknown} onChoice
 */
export function segmented(label, choices, chosen, onChoice) {
  const name = `choice-${groups++}`
  const option = (/** @type {[string, string]} */ [value, text]) =>
    h('label', {}, h('input', { type: 'radio', name, 'data-value': value, checked: value === chosen, onchange: () => onChoice(value) }), text)
  return h('div', { class: 'segmented', role: 'radiogroup', 'aria-label': label }, choices.map(option))
}

/**
 * Shows a choice that was made elsewhere.
 * @param {HTMLElement} group
 * @param {string} value
 */
export function showChoice(group, value) {
  for (const input of group.querySelectorAll('input')) input.checked = (input.dataset.value ?? '') === value
}

/**
 * A bar, filled to a share from 0 to 1.
 * @param {number} share
 */
export function bar(share) {
  const filled = h('span')
  filled.style.width = `${Math.min(1, share || 0) * 100}%`
  return h('span', { class: 'bar', 'aria-hidden': 'true' }, filled)
}

/**
 * @param {string} text
 * @param {() => unknown} [undo]
 */
export function toast(text, undo) {
  const onclick = () => {
    shown.remove()
    undo?.()
  }
  const shown = h('div', { class: 'toast' }, h('span', {}, prose(text)), undo && h('button', { onclick, 'aria-keyshortcuts': 'u' }, t().undo))
  // Nothing outside an open panel can be clicked, so the panel has a place of its own for these.
  const place = document.querySelector('dialog[open] .toasts') ?? document.querySelector('body > .toasts')
  document.querySelector('.toast')?.remove()
  place?.append(shown)
  setTimeout(() => shown.remove(), undo ? TOAST_MS : TOAST_MS / 2)
}

/**
 * @param {string} label
 * @param {string} text
 */
export function copyButton(label, text) {
  const onclick = () => navigator.clipboard.writeText(text).then(() => toast(t().copied), () => toast(t().notCopied))
  return h('button', { class: 'quiet', onclick }, icon('copy'), label)
}

/**
 * @param {string} title
 * @param {string} lead
 */
export const heading = (title, lead) => h('header', { class: 'masthead' }, h('h1', {}, title), h('p', {}, lead))
