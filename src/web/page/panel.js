// The panel that opens over a view, with a conversation or a handoff in it.
/** @import { View } from './types.js' */
import { ApiError } from './api.js'
import { conversationPanel } from './conversation.js'
import { fill, focusKey, h } from './dom.js'
import { handoffPanel } from './handoff.js'
import { t } from './i18n.js'
import { link, NO_PANEL, route } from './route.js'
import { failure, iconButton } from './widgets.js'

export function createPanel() {
  const content = h('div', { class: 'content' })
  const close = () => (location.hash = link(NO_PANEL))
  const oncancel = (/** @type {Event} */ event) => {
    event.preventDefault()
    close()
  }
  // A press on the dialog itself is on its backdrop, since its content fills it.
  const onmousedown = (/** @type {Event} */ event) => event.target === element && close()
  const attributes = { 'aria-labelledby': 'panel-title', oncancel, onmousedown, onclose: () => !element.open && route().in && close() }
  const element = h('dialog', attributes, iconButton('close', t().close, close), content, h('div', { class: 'toasts', role: 'status' }))

  /** @type {{ key: string, view: View } | undefined} */
  let shown
  /** The row that opened the panel, which may be drawn anew before it closes. */
  let opener = ''

  function open() {
    opener = document.activeElement instanceof HTMLElement ? (document.activeElement.dataset.key ?? '') : ''
    element.showModal()
  }

  function shut() {
    shown = undefined
    fill(content)
    element.close()
    if (opener) focusKey(document.body, opener)
  }

  async function update() {
    const { in: project, session, package: id, seq, mark, item, files } = route()
    if (!project || !(session || id)) return shown && shut()
    const key = JSON.stringify([project, session, id, seq, mark, item, files])
    if (shown?.key !== key) {
      const view = id ? handoffPanel(project, id, { item, showsFiles: Boolean(files) }) : conversationPanel(project, session ?? '', { seq: Number(seq), mark, item })
      shown = { key, view }
      fill(content, view.element)
      if (!element.open) open()
      focusKey(content, 'scroller')
    }
    const { view } = shown
    await view.refresh().then(
      () => shown?.view === view && !view.element.isConnected && fill(content, view.element),
      (error) => shown?.view === view && !(error instanceof ApiError && error.status === 0) && view.element.isConnected && fill(content, failure(error)),
    )
  }

  return { element, update }
}
