// Search, extraction and recall, through real transcripts and the public API, beside SessionRelay 0.5.1.
//   npm run bench:quality [-- search | semantic | decisions | recall]
import os from 'node:os'
import path from 'node:path'

import srelay from '../index.js'
import { lendModel } from '../scripts/model.mjs'
import { useHome } from '../scripts/programs.mjs'
import { writeHistory } from '../scripts/transcripts.mjs'
import { command, confirmAll, loadPeer } from './support/peer.mjs'
import { printHeading, printRow, scratchFolder } from './support/report.mjs'
import { cases, cmrc, identifiers, locomo, madial, reworded } from './support/sets.mjs'

const base = scratchFolder()
const openPeer = await loadPeer()
let projects = 0

/**
 * A project with a home of its own, whose conversations one side has captured.
 * @param {import('./support/peer.mjs').Side} side
 * @param {import('./support/sets.mjs').Conversation[]} conversations
 */
function captured(side, conversations) {
  const [home, root] = ['home', 'project'].map((name) => path.join(base, String(projects), name))
  projects++
  useHome(home)
  writeHistory(home, root, conversations)
  command(side, root, ['init', '--yes'])
  return root
}

/**
 * @param {number} part
 * @param {number} whole
 */
const percent = (part, whole) => ((100 * part) / whole).toFixed(1)

/** @param {number[]} ranks of each question's first right answer */
const hitRates = (ranks) => [1, 5].map((top) => percent(ranks.filter((rank) => rank >= 0 && rank < top).length, ranks.length)).join(' / ')

function search() {
  printHeading('Search: hit@1 / hit@5, in percent', 'Set', 'Questions', 'srelay', 'srelay, on rows that SessionRelay wrote', 'SessionRelay')
  for (const [name, set] of Object.entries({ LoCoMo: locomo(), 'CMRC 2018': cmrc() })) {
    /** @type {number[][]} the rank of each question's first right answer, by column */
    const ranks = [[], [], []]
    for (const { conversations, questions } of set) {
      const [ours, theirs] = [captured('ours', conversations), captured('theirs', conversations)]
      const names = new Map(srelay.list(ours).map((session) => [session.sessionId, session.sourceSessionId]))
      /** @type {(column: number, find: (query: string) => { sessionId: string }[]) => void} */
      const ask = (column, find) => {
        for (const { text, answers } of questions) ranks[column].push(find(text).findIndex((hit) => answers.includes(names.get(hit.sessionId) ?? '')))
      }
      const peer = openPeer(theirs)
      ask(2, (query) => peer.search(query, 5))
      peer.close()
      ask(0, (query) => srelay.search(ours, query, { limit: 5 }).hits)
      ask(1, (query) => srelay.search(theirs, query, { limit: 5 }).hits)
    }
    printRow(name, ranks[0].length, ...ranks.map(hitRates))
  }
}

function semantic() {
  printHeading('Semantic search: hit@1 / hit@5, in percent', 'Set', 'Questions', 'Keywords', 'Keywords and meaning')
  const sets = {
    LoCoMo: locomo(),
    MADial: madial(),
    'CMRC 2018': cmrc(),
    'An identifier alone': identifiers((name) => name),
    'An identifier in a question': identifiers((name) => `what did we say about ${name}?`),
    'In other words': reworded('paraphrase'),
    'In the other language': reworded('translation'),
  }
  const models = new Set()
  for (const [name, set] of Object.entries(sets)) {
    const ranks = { keyword: /** @type {number[]} */ ([]), semantic: /** @type {number[]} */ ([]) }
    for (const { conversations, questions } of set) {
      const root = captured('ours', conversations)
      command('ours', root, ['semantic', 'enable', '--model', lendModel(os.homedir())])
      models.add(srelay.semanticStatus(root).model)
      for (const mode of /** @type {const} */ (['keyword', 'semantic'])) {
        for (const { text, answers } of questions) {
          const { hits, notice } = srelay.search(root, text, { limit: 5, mode })
          if (notice) throw new Error(notice)
          ranks[mode].push(hits.findIndex((hit) => answers.includes(hit.sourceSessionId)))
        }
      }
    }
    printRow(name, ranks.keyword.length, hitRates(ranks.keyword), hitRates(ranks.semantic))
  }
  console.log(`\nModel: ${[...models].join(', ')}`)
}

/**
 * A finding is right if it has all the terms of a label that no other finding has claimed.
 * @param {{ found: string[], labels: import('./support/sets.mjs').Label[] }[]} results
 */
function precisionAndRecall(results) {
  let right = 0
  for (const { found, labels } of results) {
    const left = found.map((text) => text.toLowerCase())
    for (const { contains } of labels) {
      const match = left.findIndex((text) => contains.every((term) => text.includes(term.toLowerCase())))
      if (match >= 0) right += left.splice(match, 1).length
    }
  }
  const wholes = [results.flatMap(({ found }) => found).length, results.flatMap(({ labels }) => labels).length]
  return wholes.map((whole) => (whole ? (right / whole).toFixed(2) : '-')).join(' / ')
}

function decisions() {
  printHeading('Extraction on the held-out cases: precision / recall', 'Language', 'Item', 'Labelled', 'srelay', 'SessionRelay')
  for (const language of ['en', 'zh']) {
    const set = cases(`${language}.held-out`)
    // A project for each case, so that folding cannot hide one case's finding behind another's.
    const roots = set.map((each) => captured('ours', [each]))
    const theirs = captured('theirs', set)
    confirmAll(theirs)
    const peer = openPeer(theirs)
    const listed = { decisions: peer.decisions(1e4), questions: peer.unresolved(1e4).map(({ q, sessionId }) => ({ text: q, sessionId })) }
    peer.close()
    for (const item of /** @type {const} */ (['decisions', 'questions'])) {
      const ours = roots.map((root) => (item === 'decisions' ? srelay.decisions(root) : srelay.unresolved(root)))
      const peers = roots.map((root) => listed[item].filter(({ sessionId }) => sessionId === srelay.list(root)[0]?.sessionId))
      const score = (/** @type {{ text: string }[][]} */ all) =>
        precisionAndRecall(all.map((found, n) => ({ found: found.map(({ text }) => text), labels: set[n][item] ?? [] })))
      printRow(language, item, set.flatMap((each) => each[item] ?? []).length, score(ours), score(peers))
      srelay.close()
    }
  }
}

function recall() {
  printHeading('Recall at the prompt: how often something is added, in percent', 'Language', 'Prompts', 'Count', 'Added')
  const offTopic = { en: locomo(), zh: cmrc() }
  for (const language of /** @type {const} */ (['en', 'zh'])) {
    const set = cases(`${language}.tuning`)
    const root = captured('ours', set)
    const known = srelay.decisions(root).map(({ text }) => text.toLowerCase())
    const brief = srelay.brief(root)
    const subjects = set.flatMap((each) => each.decisions).map(({ contains }) => contains.join(' '))
    const isKnown = (/** @type {string} */ subject) => known.some((text) => text.includes(subject.toLowerCase())) && !brief.includes(subject)
    const ask = language === 'en' ? (/** @type {string} */ it) => `what about ${it} here?` : (/** @type {string} */ it) => `${it} 这块现在是怎么做的？`
    const elsewhere = cases(`${language}.held-out`).flatMap(({ turns }) => turns.filter(({ role }) => role === 'user').map(({ text }) => text))
    const prompts = {
      'Unrelated: the search set’s questions': offTopic[language].flatMap(({ questions }) => questions.map(({ text }) => text)),
      'Other projects’ coding prompts, naming no decided subject': elsewhere.filter((text) => !subjects.some((it) => text.toLowerCase().includes(it.toLowerCase()))),
      'Naming the subject of a decision': subjects.filter(isKnown).map(ask),
    }
    for (const [kind, all] of Object.entries(prompts)) {
      printRow(language, kind, all.length, percent(all.filter((prompt) => srelay.recall(root, prompt)).length, all.length))
    }
  }
}

const chosen = process.argv.slice(2)
for (const part of [search, semantic, decisions, recall]) if (chosen.length === 0 || chosen.includes(part.name)) part()
srelay.close()
