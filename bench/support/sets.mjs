// The labelled sets, as conversations and questions.
import fs from 'node:fs'

import { sharedFile } from './report.mjs'

/**
 * @typedef {import('../../scripts/transcripts.mjs').Conversation} Conversation
 * @typedef {{ conversations: Conversation[], questions: { text: string, answers: string[] }[] }} Project
 * @typedef {{ kind?: string, contains: string[] }} Label
 * @typedef {Conversation & { category: string, decisions: Label[], questions?: Label[] }} Case
 */

/** @param {string} name */
const readData = (name) => JSON.parse(fs.readFileSync(sharedFile(`data/${name}`), 'utf8'))
/** @param {string | URL} file */
const readLines = (file) => fs.readFileSync(file, 'utf8').trim().split('\n').map((line) => JSON.parse(line))

/** @returns {Project[]} one project a LoCoMo conversation */
export function locomo() {
  /** @type {{ conversation: Record<string, any>, qa: { question: string, evidence: string[] }[] }[]} */
  const samples = readData('locomo-half.json')
  return samples.map(({ conversation, qa }, sample) => {
    const conversations = Object.keys(conversation).filter((key) => Array.isArray(conversation[key])).map((key) => {
      const [time, day] = conversation[`${key}_date_time`].split(' on ')
      /** @type {{ speaker: string, text: string }[]} */
      const said = conversation[key]
      const turns = said.map(({ speaker, text }) => ({ role: speaker === conversation.speaker_a ? 'user' : 'assistant', text: `${speaker}: ${text}` }))
      return { id: `${sample}-${key}`, startedAt: Date.parse(`${day} ${time} UTC`), turns }
    })
    const questions = qa.map(({ question, evidence }) => ({
      text: question,
      answers: [...evidence.join(' ').matchAll(/D(\d+):/g)].map(([, session]) => `${sample}-session_${session}`),
    }))
    return { conversations, questions: questions.filter(({ answers }) => answers.length > 0) }
  })
}

/** @returns {Project[]} one project, with a session for each CMRC passage */
export function cmrc() {
  /** @type {{ context_id: string, context_text: string, qas: { query_text: string }[] }[]} */
  const passages = readData('cmrc2018-half.json')
  const startedAt = Date.now() - 86_400_000
  return [{
    conversations: passages.map(({ context_id: id, context_text: text }) => ({ id, startedAt, turns: [{ role: 'user', text }] })),
    questions: passages.flatMap(({ context_id: id, qas }) => qas.map(({ query_text: text }) => ({ text, answers: [id] }))),
  }]
}

/** @returns {Project[]} one project, with a session for each MADial memory; a question is a dialogue up to its test turn */
export function madial() {
  /** @type {{ id: string, time: string, event: string }[]} */
  const memories = readLines(sharedFile('data/madial-zh-memories.jsonl')).flatMap(Object.values)
  /** @type {{ dialogue: string[], 'test-turn': number[], 'relevant-id': number[] }[]} */
  const dialogues = readLines(sharedFile('data/madial-zh-dialogues-half.jsonl'))
  return [{
    conversations: memories.map(({ id, time, event }) => ({ id, startedAt: Date.parse(time), turns: [{ role: 'user', text: event }] })),
    questions: dialogues.map((it) => ({ text: it.dialogue.slice(1, it['test-turn'][0]).join(''), answers: it['relevant-id'].map(String) })),
  }]
}

/**
 * Our model-labelled cases, each a conversation of its own.
 * @param {string} name such as `en.held-out`
 * @returns {Case[]}
 */
export function cases(name) {
  const lines = readLines(new URL(`../decisions/${name}.jsonl`, import.meta.url))
  return lines.map((line, index) => ({ ...line, startedAt: Date.now() - 86_400_000 - index * 60_000 }))
}

/**
 * Model-written queries for some of the held-out cases, which avoid their words.
 * @param {'paraphrase' | 'translation'} kind
 * @returns {Project[]} one project a language
 */
export function reworded(kind) {
  /** @type {Record<string, [id: string, paraphrase: string, translation: string][]>} */
  const queries = JSON.parse(fs.readFileSync(new URL('../paraphrases.json', import.meta.url), 'utf8'))
  return Object.entries(queries).map(([language, rows]) => ({
    conversations: cases(`${language}.held-out`),
    questions: rows.map(([id, paraphrase, translation]) => ({ text: { paraphrase, translation }[kind], answers: [id] })),
  }))
}

/**
 * Every name from code, such as `useState` or `max_retries`, that is in just one of a language's first tuning cases.
 * @param {(name: string) => string} ask
 * @returns {Project[]} one project a language
 */
export function identifiers(ask) {
  return ['en', 'zh'].map((language) => {
    const conversations = cases(`${language}.tuning`)
    const texts = conversations.map(({ id, turns }) => ({ id, text: turns.map(({ text }) => text).join('\n') }))
    const names = new Set(texts.flatMap(({ text }) => text.match(/\b[A-Za-z]*[a-z](?:[A-Z]|[_.][a-z]{2})\w*/g) ?? []))
    const holders = (/** @type {string} */ name) => texts.filter(({ text }) => text.includes(name)).map(({ id }) => id)
    return { conversations, questions: [...names].map((name) => ({ text: ask(name), answers: holders(name) })).filter(({ answers }) => answers.length === 1) }
  })
}
