// A transcript of any length. It is cut into pages; one near the window holds its messages, and any other is only
// an empty box of its height, as measured or else as guessed.
/** @import { Item, Message } from './types.js' */
/** @typedef {{ element: HTMLElement, seqs: number[], messages?: Message[], loading?: Promise<void>, isNear?: boolean }} Page */
import { api } from './api.js'
import { fill, h } from './dom.js'
import { t } from './i18n.js'
import { itemCard } from './items.js'
import { messageBlock, showWhole } from './message.js'
import { explain, toast } from './widgets.js'

const PAGE = 25
const GUESSED_HEIGHT = 130
/** A page that the scrollbar is only dragged past is not fetched. */
const SETTLE_MS = 40
const SETTLE_FRAMES = 5

/**
 * @param {string} project
 * @param {string} session
 * @param {HTMLElement} lead what stands above the first message
 * @param {string} [soughtItem]
 */
export function createTranscript(project, session, lead, soughtItem) {
  const element = h('div', { class: 'scroller transcript', tabindex: 0, role: 'region', 'aria-label': t().transcript, 'data-key': 'scroller' }, lead)
  /** @type {Page[]} */
  const pages = []
  /** @type {Item[]} */
  let items = []
  const style = { project, session, marks: /** @type {string[]} */ ([]), sought: /** @type {number | undefined} */ (undefined) }

  const observer = new IntersectionObserver(
    (changes) => {
      for (const { target, isIntersecting } of changes) {
        const page = pages.find((it) => it.element === target)
        if (!page) continue
        page.isNear = isIntersecting
        if (isIntersecting) setTimeout(() => page.isNear && load(page).catch((error) => toast(explain(error))), page === pages[0] ? 0 : SETTLE_MS)
        else if (page.messages) unload(page)
      }
    },
    { root: element, rootMargin: '1500px 0px' },
  )

  /**
   * Changes the content without moving what is being read. Safari does not do this by itself.
   * @param {() => void} change
   */
  function steadily(change) {
    const { top, bottom } = element.getBoundingClientRect()
    const visible = pages.filter(({ element: box }) => box.getBoundingClientRect().bottom > top && box.getBoundingClientRect().top < bottom)
    const anchor = (visible.find((page) => page.element.firstChild) ?? visible[0])?.element
    const wasAtEnd = element.scrollTop > 0 && element.scrollHeight - element.scrollTop - element.clientHeight < 2
    const before = anchor?.getBoundingClientRect().top ?? 0
    change()
    const shift = wasAtEnd ? element.scrollHeight : (anchor?.getBoundingClientRect().top ?? 0) - before
    if (shift !== 0) element.scrollTop += shift
  }

  /** @param {Page} page */
  function draw({ element: box, messages }) {
    if (!messages) return
    const cards = (/** @type {number} */ seq) => items.filter((item) => item.seq === seq).map((item) => itemCard(project, item, item.id === soughtItem))
    fill(box, messages.map((message) => messageBlock(message, style, cards(message.seq))))
    box.style.height = ''
  }

  /** @param {Page} page */
  function load(page) {
    const { seqs } = page
    page.loading ??= api('GET messages', { project, session, from: seqs[0], to: seqs.at(-1) }).then(
      ({ messages }) => {
        if (page.seqs !== seqs) return
        page.messages = messages
        steadily(() => draw(page))
        // It may have been scrolled away from in the meantime, which observing it anew reports.
        observer.unobserve(page.element)
        observer.observe(page.element)
      },
      (error) => {
        page.loading = undefined
        throw error
      },
    )
    return page.loading
  }

  /** @param {Page} page */
  function unload(page) {
    if (page.element.contains(document.activeElement)) element.focus({ preventScroll: true })
    page.element.style.height = `${page.element.getBoundingClientRect().height}px`
    page.element.replaceChildren()
    page.messages = page.loading = undefined
  }

  /**
   * @param {number[]} seqs every message's
   * @param {Item[]} now
   */
  function update(seqs, now) {
    const length = Math.ceil(seqs.length / PAGE)
    for (const gone of pages.splice(length)) gone.element.remove()
    for (let n = 0; n < length; n++) {
      const own = seqs.slice(n * PAGE, (n + 1) * PAGE)
      if (!pages[n]) {
        pages[n] = { element: h('div', { class: 'page' }), seqs: own }
        pages[n].element.style.height = `${own.length * GUESSED_HEIGHT}px`
        element.append(pages[n].element)
        observer.observe(pages[n].element)
      } else if (`${own}` !== `${pages[n].seqs}`) {
        Object.assign(pages[n], { seqs: own, loading: undefined })
        observer.unobserve(pages[n].element)
        observer.observe(pages[n].element)
      }
    }
    const hasChanged = JSON.stringify(now) !== JSON.stringify(items)
    items = now
    if (hasChanged) steadily(() => pages.forEach(draw))
  }

  /**
   * Scrolls to a message, and marks some words wherever they stand.
   * @param {number | undefined} seq
   * @param {string[]} marks
   */
  async function goTo(seq, marks) {
    Object.assign(style, { sought: seq, marks })
    const page = pages.find(({ seqs }) => seq !== undefined && seqs.includes(seq))
    if (page && !page.isNear) page.element.scrollIntoView()
    if (page) await load(page)
    const message = page?.messages?.find((it) => it.seq === seq)
    if (message?.cut) await showWhole(message, style)
    if (style.sought !== seq) return
    steadily(() => pages.forEach(draw))
    const block = page?.element.querySelector('.message.sought')
    const target = block?.querySelector('mark') ?? block?.querySelector('.item.sought') ?? block?.firstElementChild
    // A very long message takes its true height only as it comes into view.
    for (let frames = target?.closest('.long') ? SETTLE_FRAMES : 1; frames > 0; frames--) {
      target?.scrollIntoView({ block: 'center' })
      await new Promise(requestAnimationFrame)
    }
  }

  return { element, update, goTo }
}
