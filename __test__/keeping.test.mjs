// Forgetting, archiving, restoring and scrubbing, on a library shared with the real SessionRelay 0.5.1.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'

import { holding, query } from './support/library.mjs'
import { plainWorld, srelay } from './support/world.mjs'

const said = (root, id) => srelay.show(root, id).messages.map(({ content }) => content)
const names = (root) => srelay.list(root).map(({ sourceSessionId }) => sourceSessionId).toSorted()
const texts = (root) => srelay.decisions(root).map(({ text }) => text)
const projectId = (root) => JSON.parse(fs.readFileSync(path.join(root, '.sessionrelay', 'config.json'))).identity.project_id
const ok = (result) => (assert.equal(result.status, 0, result.stdout + result.stderr), result)

/** A library of ours with a live and an expired conversation, a pin, a retraction, a record, a tag and a link. */
function used(t) {
  const world = plainWorld(t)
  const { root, talk } = world
  talk('live', ['<system-reminder>noise</system-reminder>We decided to use Postgres for the ledger.', 'Noted.', 'We decided to use Mongo for carts.'])
  const expired = talk('expired', ['We decided to use Quetzalcoatl for payroll.', 'Done.'])
  srelay.init(root)
  srelay.sync(root)
  fs.rmSync(expired)
  srelay.record(root, 'Never deploy on Fridays', { tags: ['ops'] })
  srelay.pin(root, 'Postgres')
  srelay.retract(root, 'Mongo')
  query(root, `UPDATE sessions SET user_tags = '["money"]', user_summary = 'the ledger' WHERE source_session_id = 'live'`)
  query(root, `INSERT INTO session_links SELECT min(id), max(id), 'related', '2026' FROM sessions`)
  srelay.close()
  return world
}

const theirRebuild = ({ theirs }) => (srelay.close(), ok(theirs(['rebuild', '--force'])))

test('what its rebuild drops is back at once for readers, and for good at the next write', (t) => {
  const world = used(t)
  const { root, talk, theirs } = world
  query(root, 'CREATE TABLE unknown AS SELECT id AS session_id FROM sessions')
  const state = () => ({
    brief: srelay.brief(root),
    names: names(root),
    said: [said(root, 'live').slice(0, 3), said(root, 'expired')],
    tagged: srelay.list(root, { tag: 'money' }).length,
  })
  const before = state()
  theirRebuild(world)
  talk('live', ['And the walrus?'])
  theirRebuild(world)
  assert.deepEqual(query(root, 'SELECT count(*) n FROM sessions'), [{ n: 1 }])

  assert.deepEqual(state(), before)
  assert.deepEqual(query(root, `SELECT name FROM sqlite_schema WHERE name LIKE 'srelay%'`), [], 'reading changed nothing')
  assert.equal(srelay.sync(root).newMessages, 0)
  assert.deepEqual(state(), before)
  assert.deepEqual(said(root, 'live').slice(3), ['And the walrus?'])
  assert.equal(srelay.show(root, 'live').session.messageCount, 4)
  assert.deepEqual(query(root, 'SELECT (SELECT count(*) FROM session_links) links, (SELECT count(*) FROM unknown) others'), [{ links: 1, others: 3 }])
  assert.deepEqual(srelay.checkLibrary(root), [])
  assert.equal(theirs(['search', 'payroll', '--json']).json.count, 1)
})

test('what was forgotten before or after its rebuild is not restored', (t) => {
  const world = used(t)
  const { root, theirs, talk } = world
  talk('early', ['About the Ocelot.'])
  srelay.sync(root)
  srelay.forget(root, 'early')
  fs.rmSync(path.join(root, '.sessionrelayignore'))
  theirRebuild(world)
  ok(theirs(['forget', 'live', '--yes']))
  theirRebuild(world)
  assert.deepEqual(texts(root), ['Never deploy on Fridays', 'We decided to use Quetzalcoatl for payroll.'])
  srelay.sync(root)
  assert.deepEqual([names(root).length, holding(root, 'celot'), holding(root, 'ostgres')], [2, [], []])
  assert.equal(srelay.forgetHistory(root).flatMap((entry) => entry.sessionIds).length, 2)

  theirRebuild(world)
  ok(theirs(['forget', '--all', '--confirm', projectId(root)]))
  assert.equal(srelay.brief(root), '')
  srelay.sync(root)
  assert.deepEqual(texts(root), [])
})

test('what we forget is gone from its backups, and neither its sync nor its rebuild brings it back', (t) => {
  const world = plainWorld(t)
  const { root, talk, transcript, theirs, ours } = world
  const parent = talk('secret', ['我们决定采用 Quetzalcoatl 发工资。', 'Done.'])
  talk('kept', ['About the walrus.'])
  const fork = (id) => (fs.copyFileSync(parent, transcript(id)), talk(id, ['Something else.']))
  fork('fork-before')
  ok(theirs(['init', '--yes']))
  for (const { id } of theirs(['list', '--json']).json.sessions) ok(theirs(['confirm', id]))
  theirRebuild(world)

  ok(ours(['forget', 'secret', '--yes']))
  assert.deepEqual(holding(root, 'uetzalco'), [])
  talk('secret', ['More on Quetzalcoatl.'])
  ok(theirs(['sync']))
  assert.deepEqual(holding(root, 'uetzalco'), [])

  // It stores a later fork whole, which our next sync undoes.
  fork('fork-after')
  ok(theirs(['sync']))
  srelay.sync(root)
  assert.deepEqual([holding(root, 'uetzalco'), said(root, 'fork-after')], [[], ['Something else.']])
  theirRebuild(world)
  srelay.sync(root)
  assert.deepEqual([holding(root, 'uetzalco'), names(root)], [[], ['fork-after', 'fork-before', 'kept']])

  srelay.forgetAll(root, projectId(root))
  ok(theirs(['sync']))
  theirRebuild(world)
  assert.deepEqual([theirs(['list', '--json']).json.count, srelay.sync(root).newSessions, holding(root, 'alrus')], [0, 0, []])
})

test('what we archive keeps its decisions through its confirm, sync and rebuild', (t) => {
  const world = used(t)
  const { root, theirs } = world
  const brief = srelay.brief(root)
  assert.equal(srelay.archive(root, { days: 0, includeProtected: true }).archived, 2)
  for (const { sessionId } of srelay.list(root)) ok(theirs(['confirm', sessionId]))
  ok(theirs(['sync']))
  theirRebuild(world)
  srelay.sync(root)
  assert.deepEqual([srelay.brief(root), said(root, 'live')], [brief, []])
  assert.equal(srelay.search(root, 'fridays').hits[0].snippet, 'Never deploy on Fridays')
  assert.equal(theirs(['archive', '--history', '--json']).json[0].sessions_affected, 2)
})

test('our JSON has every key of its JSON', (t) => {
  const keys = (value) => (value && typeof value === 'object' ? Object.entries(value).flatMap(([key, inner]) => [key, ...keys(inner).map((it) => `${key}.${it}`)]) : [])
  const [theirs, ours] = ['theirs', 'ours'].map((program) => {
    const world = plainWorld(t)
    for (const id of ['sa', 'sb']) world.append(world.transcript(id), [world.record('user', 'Hello there', { timestamp: '2026-01-01T00:00:00.000Z' })])
    ok(world.theirs(['init', '--yes']))
    const commands = ['forget sa', 'forget sa --yes', 'forget --history --verbose', 'archive --days 1 --dry-run', 'archive --days 1', 'archive --history --verbose']
    const all = ['forget', '--all', '--confirm', projectId(world.root)]
    return [...commands.map((line) => line.split(' ')), all].flatMap((args) => keys(ok(world[program]([...args, '--json'])).json).map((key) => `${args[1]} ${key}`))
  })
  assert.deepEqual(theirs.filter((key) => !ours.includes(key)), [])
})

test('secrets that it stored raw are reported, and scrubbed from rows, backups and freed bytes', (t) => {
  const world = plainWorld(t)
  const { root, talk, theirs, ours } = world
  const [key, token] = ['Zq7'.repeat(14), 'Xw9k'.repeat(9)]
  const file = talk('leak', [`For the staging server please use this: sk-proj-${key}`, `我们决定采用 ghp_${token} 推送。password=Tr0ub4dorAnd3`])
  ok(theirs(['init', '--yes']))
  theirRebuild(world)
  ok(theirs(['confirm', srelay.list(root)[0].sessionId]))
  fs.rmSync(file)
  assert.deepEqual(srelay.checkLibrary(root).map(({ kind }) => kind), ['secrets', 'secrets'])
  ours(['doctor', '--fix'])
  for (const piece of [key.slice(0, 9), token.slice(2, 12), 'ub4dor']) assert.deepEqual(holding(root, piece), [], piece)
  assert.deepEqual(srelay.checkLibrary(root), [])
  assert.equal(theirs(['search', 'staging', '--json']).json.count, 1)
})

test('a library that it created is hidden from Git, and outlives its config.json', (t) => {
  const { root, talk, theirs } = plainWorld(t)
  const git = (...args) => execFileSync('git', args, { cwd: root, encoding: 'utf8' })
  git('init', '-q')
  talk('a', ['We decided to use Postgres for the ledger.'])
  ok(theirs(['init', '--yes']))
  fs.rmSync(path.join(root, '.sessionrelay', 'config.json'))
  assert.equal(theirs(['list', '--json']).json.count, 0)
  assert.match(srelay.brief(root), /Postgres/)
  srelay.sync(root)
  assert.equal(theirs(['list', '--json']).json.count, 1)
  git('add', '.')
  assert.equal(git('ls-files'), '.sessionrelayignore\n')
})
