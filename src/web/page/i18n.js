// The page's words and dates, in the chosen language.
import { en } from './en.js'
import { settings } from './settings.js'
import { zh } from './zh.js'

export const t = () => (settings.lang === 'zh' ? zh : en)

/** @type {Map<string, Intl.DateTimeFormat>} */
const formats = new Map()

/**
 * @param {string | number | null | undefined} time
 * @param {Intl.DateTimeFormatOptions} options
 */
function format(time, options) {
  const date = new Date(time ?? NaN)
  if (Number.isNaN(date.getTime())) return ''
  const locale = document.documentElement.lang
  const withYear = options.day && date.getFullYear() !== new Date().getFullYear()
  // Making a format costs a hundred times as much as using one.
  const key = JSON.stringify([locale, options, withYear])
  const known = formats.get(key) ?? new Intl.DateTimeFormat(locale, { ...options, year: withYear ? 'numeric' : undefined })
  formats.set(key, known)
  return known.format(date)
}

/** @typedef {(time: string | number | null | undefined) => string} Formatter */

/** @type {Formatter} */
export const clock = (time) => format(time, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' })
/** @type {Formatter} */
export const day = (time) => format(time, { month: 'short', day: 'numeric' })
/** @type {Formatter} */
export const moment = (time) => `${day(time)} ${clock(time)}`.trim()

/**
 * The local midnight that begins a day, counted from today.
 * @param {number} offset
 */
export function midnight(offset) {
  const now = new Date()
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() + offset)
}

/** @param {string} time */
export function dayHeading(time) {
  const ago = [0, -1].findIndex((offset) => midnight(offset).toDateString() === new Date(time).toDateString())
  return [t().today, t().yesterday][ago] ?? format(time, { weekday: 'short', month: 'short', day: 'numeric' })
}

/** @param {number} count */
export const number = (count) => count.toLocaleString('en')

/**
 * The word for a stored name, or the name itself if there is none.
 * @param {Record<string, string>} words
 * @param {string} name
 */
export const named = (words, name) => (Object.hasOwn(words, name) ? words[name] : name)
