import assert from 'node:assert/strict'
import { once } from 'node:events'
import fs from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { test } from 'node:test'
import { Worker } from 'node:worker_threads'

import * as named from '../index.js'
import { srelay, world } from './support/world.mjs'

const require = createRequire(import.meta.url)

test('a history goes in, and a brief, hits and messages come out', (t) => {
  const { root, talk } = world(t)
  talk('a', ['We decided to use PostgreSQL for orders.', '重跑gen-itgc后 the migrations pass'])
  assert.equal(srelay.resolveProject({ cwd: root }).status, 'uninitialized')
  assert.deepEqual(srelay.init(root), { root, created: true })
  assert.deepEqual(srelay.resolveProject({ cwd: root }), { status: 'resolved', root, via: 'cwd', candidates: [] })
  const { newSessions, newMessages, badLines, warnings } = srelay.sync(root)
  assert.deepEqual([newSessions, newMessages, badLines, warnings], [1, 2, 0, []])

  assert.match(srelay.brief(root), /- \[[\d-]+\] We decided to use PostgreSQL for orders\./)
  const [hit] = srelay.search(root, 'migration', { source: 'claude-code' }).hits
  assert.deepEqual([hit.sourceSessionId, hit.seq, hit.snippet.slice(hit.matches[0].start, hit.matches[0].end)], ['a', 2, 'migrations'])
  assert.equal(srelay.list(root)[0].messageCount, 2)
  assert.equal(srelay.decisions(root)[0].sessionId, hit.sessionId)
  assert.equal(srelay.show(root, hit.sessionId).truncated, false)
  const { truncated, next, messages } = srelay.show(root, hit.sessionId, { limit: 1 })
  assert.deepEqual([truncated, next, messages.length], [true, 2, 1])
})

test('recording and correcting', (t) => {
  const { root } = world(t)
  srelay.init(root)
  const question = srelay.record(root, 'Which queue?', { kind: 'question' })
  assert.equal(srelay.unresolved(root)[0].id, question.id)
  const { id } = srelay.record(root, 'Use SQS', { supersedes: question.id, tags: ['infra'] })
  assert.deepEqual(srelay.unresolved(root), [])
  assert.equal(srelay.pin(root, id).pinned, true)
  assert.equal(srelay.search(root, 'sqs', { tag: 'infra' }).hits.length, 1)
  assert.equal(srelay.retract(root, id).closed, 'retracted')
  assert.equal(srelay.brief(root), '')
})

test('a binding redirects one scope', (t) => {
  const { root, repository } = world(t)
  const other = srelay.init(repository('other')).root
  srelay.proposeBind('c1', other)
  assert.equal(srelay.cancelBind('c1'), true)
  assert.throws(() => srelay.confirmBind('c1'), { code: 'SRELAY_NOT_FOUND' })
  srelay.proposeBind('c1', other)
  srelay.confirmBind('c1')
  assert.equal(srelay.resolveProject({ cwd: root, scope: 'c1' }).root, other)
  assert.equal(srelay.resolveProject({ cwd: root, scope: 'c2' }).root, root)
})

test('every failure has a stable code', async (t) => {
  const { root, home } = world(t)
  assert.throws(() => srelay.brief(root), { code: 'SRELAY_NO_LIBRARY', message: /srelay init/ })
  await assert.rejects(srelay.syncAsync(root), { code: 'SRELAY_NO_LIBRARY' })
  assert.throws(() => srelay.init(home, { auto: true }), { code: 'SRELAY_EXCLUDED' })
  srelay.init(root)
  for (const bad of [() => srelay.brief(7), () => srelay.brief(root, { lang: 'fr' }), () => srelay.search(root, 'a', { limit: -1 }), () => srelay.record(root, '')]) {
    assert.throws(bad, { code: 'SRELAY_BAD_INPUT' })
  }
  await assert.rejects(srelay.syncAsync(), { code: 'SRELAY_BAD_INPUT' })
  for (const query of ['\0', '\ud83d', '"'.repeat(1e5), 'a '.repeat(1e6)]) assert.deepEqual(srelay.search(root, query).hits, [])
})

test('syncAsync reports progress before it settles, even to a callback that throws', async (t) => {
  const { root, talk } = world(t)
  talk('a', ['hello'])
  srelay.init(root)
  const reports = []
  const onProgress = (progress) => {
    reports.push(progress)
    throw new Error('ignored')
  }
  assert.equal((await srelay.syncAsync(root, { onProgress })).newMessages, 1)
  assert.ok(reports.at(-1).done > 0 && reports.at(-1).done === reports.at(-1).total)
})

test('a brief that is read all through a backfill is whole at its end', async (t) => {
  const { root, talk } = world(t)
  for (let n = 0; n < 20; n++) talk(`c${n}`, [`We decided to use queue${n} for the jobs.`, 'Some more words. '.repeat(20_000)])
  srelay.init(root)
  let report
  const synced = srelay.syncAsync(root).then((it) => (report = it))
  while (!report) {
    srelay.brief(root)
    await Promise.race([synced, new Promise(setImmediate)])
  }
  assert.match(srelay.brief(root), /queue19/)
  assert.equal(srelay.decisions(root).length, 20)
})

test('a cached brief sees another process’s write at once', (t) => {
  const { root, ours } = world(t)
  srelay.init(root)
  for (const text of ['Use tabs', 'Ship on Fridays']) {
    assert.doesNotMatch(srelay.brief(root), new RegExp(text))
    ours(['record', text])
    assert.match(srelay.brief(root), new RegExp(text))
  }
})

test('it works in Worker threads', async (t) => {
  const { root } = world(t)
  srelay.init(root)
  const code = `const { workerData: [entry, root, n], parentPort } = require('node:worker_threads')
    const srelay = require(entry)
    srelay.record(root, 'Worker rule ' + n)
    srelay.syncAsync(root).then(() => parentPort.postMessage(srelay.brief(root)))`
  const briefs = await Promise.all([0, 1, 2].map((n) => once(new Worker(code, { eval: true, workerData: [require.resolve('..'), root, n] }), 'message')))
  briefs.forEach(([brief], n) => assert.match(brief, new RegExp(`Worker rule ${n}`)))
})

test('every export is named for ESM and declared without any', () => {
  const declarations = fs.readFileSync(path.join(path.dirname(require.resolve('..')), 'index.d.ts'), 'utf8')
  for (const name of Object.keys(srelay)) {
    assert.equal(named[name], srelay[name])
    assert.match(declarations, new RegExp(`\\*/\\nexport declare function ${name}[(<]`))
  }
  assert.doesNotMatch(declarations.replace(/\/\*\*[^]*?\*\//g, ''), /\bany\b/)
  assert.equal(require('../package.json').dependencies, undefined)
})
