// A decision or question, with the buttons that correct it.
/** @import { Correction, Item } from './types.js' */
import { api } from './api.js'
import { h } from './dom.js'
import { t } from './i18n.js'
import { badge, explain, toast } from './widgets.js'

/** Sent to the window after a correction, so that all that is on show catches up. */
export const CORRECTED = 'corrected'

/**
 * @param {string} project
 * @param {Item} item as it was before
 * @param {Correction} action
 */
async function correct(project, item, action, isUndoing = false) {
  /** @type {Record<Correction, Correction>} */
  const opposite = { pin: 'unpin', unpin: 'pin', retract: 'reopen', resolve: 'reopen', reopen: item.closed === 'resolved' ? 'resolve' : 'retract' }
  try {
    await api('POST correct', { project, item: item.id, action })
    toast(t().done[action], isUndoing ? undefined : () => correct(project, item, opposite[action], true))
  } catch (error) {
    toast(explain(error))
  }
  dispatchEvent(new Event(CORRECTED))
}

/**
 * @param {string} project
 * @param {Item} item
 */
export function itemActions(project, item) {
  /** @type {Correction[]} */
  const actions = item.closed ? ['reopen'] : [item.kind === 'question' ? 'resolve' : 'retract', item.pinned ? 'unpin' : 'pin']
  const buttons = actions.map((action, n) =>
    h('button', { class: 'small', 'data-key': `${item.id} ${n}`, onclick: () => correct(project, item, action) }, t().actions[action]),
  )
  return h('span', { class: 'actions' }, buttons.toReversed())
}

/** @param {Item} item */
export const itemBadge = ({ closed, pinned, kind }) =>
  closed ? badge(t().closures[closed]) : badge(pinned ? t().done.pin : t().kinds[kind], kind === 'decision' || pinned ? 'accent' : 'warning')

/**
 * An item beside its source.
 * @param {string} project
 * @param {Item} item
 * @param {boolean} [isSought]
 */
export const itemCard = (project, item, isSought = false) =>
  h('div', { class: `item${item.closed ? ' closed' : ''}${isSought ? ' sought' : ''}` }, itemBadge(item), h('p', { dir: 'auto' }, item.text), itemActions(project, item))
