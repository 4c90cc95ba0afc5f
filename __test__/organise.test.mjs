// What we organise, as SessionRelay 0.5.1 sees it, and the other way round.
import assert from 'node:assert/strict'
import { test } from 'node:test'

import { missingFrom } from './support/mcp.mjs'
import { plainWorld, srelay } from './support/world.mjs'

function twoConversations(t) {
  const w = plainWorld(t)
  w.talk('one', ["Let's use Postgres for the orders table, in src/db.ts.", 'Done.'])
  w.talk('two', ['Why is the Postgres query in src/db.ts slow?', 'It lacks an index.'])
  srelay.init(w.root)
  srelay.sync(w.root)
  const ids = Object.fromEntries(srelay.list(w.root).map((it) => [it.sourceSessionId, it.sessionId]))
  return { ...w, ...ids }
}

test('SessionRelay lists the decisions that we confirm, and finds our tags, summaries and notes', (t) => {
  const { root, one, two, theirs } = twoConversations(t)
  const found = (query) => theirs(['search', query, '--json']).json.hits.map((hit) => hit.sessionId)
  assert.deepEqual(srelay.annotate(root, one, { addTags: ['账单', 'billing'], summary: 'walrus' }).tags, ['账单', 'billing'])
  assert.equal(srelay.confirm(root, one).state, 'confirmed')
  assert.deepEqual(theirs(['decisions', '--json']).json.decisions.map(({ text }) => text), srelay.decisions(root).map(({ text }) => text))
  assert.equal(srelay.decisions(root).length, 1)
  const { sessionId } = srelay.saveNote(root, { title: 'Pool size', content: 'The limit is twenty', tags: ['ops'] })
  assert.deepEqual(['账单', 'walrus', 'twenty', 'ops'].map(found), [[one], [one], [sessionId], [sessionId]])

  assert.deepEqual(srelay.link(root, two, [one, 'zzz'], { kind: 'continues' }), { linked: [one], missed: ['zzz'] })
  assert.deepEqual(srelay.links(root, one).map((it) => [it.session.sessionId, it.kind, it.direction]), [[two, 'continues', 'in']])
})

test('both programs obey one scope, whichever set it', (t) => {
  const { root, one, two, theirs } = twoConversations(t)
  const seen = () => [
    theirs(['list', '--json']).json.sessions.map(({ id }) => id),
    srelay.list(root).map((it) => it.sessionId),
    srelay.search(root, 'postgres').hits.map((it) => it.sessionId),
    srelay.history(root, 'db.ts').map((it) => it.sessionId ?? it.hit.sessionId),
  ]
  assert.deepEqual(srelay.attach(root, [two.slice(0, 8)]), { sessionIds: [two] })
  assert.deepEqual(seen(), [[two], [two], [two], [two]])
  assert.equal(srelay.decisions(root).length, 1)
  theirs(['attach', one])
  assert.deepEqual(seen(), [[one], [one], [one], [one]])
  assert.match(srelay.callTool('srelay_search', { query: 'index' }, { cwd: root }).payload, /Nothing matches.*scope/)
  assert.equal(srelay.detach(root), null)
  assert.deepEqual(srelay.setScope(root, { sources: ['codex'] }), srelay.getScope(root))
  assert.deepEqual(seen(), [[], [], [], []])
  srelay.setScope(root, null)
  assert.deepEqual(seen().map((ids) => ids.length), [2, 2, 2, 2])
})

test("our commands give SessionRelay's fields and exit codes", (t) => {
  const { ours, theirs, one } = twoConversations(t)
  for (const args of [['sync'], ['save', 'one', '--tag', 'a,b', '--summary', 'text'], ['status'], ['stats'], ['related', one]]) {
    const expected = theirs([...args, '--json']).json
    assert.deepEqual(missingFrom(ours([...args, '--json']).json, expected), [], args[0])
  }
  const commands = [
    ['save'], ['save', 'zzz'], ['save', '--interactive'], ['save', '--recent', '7d'], ['confirm', one], ['mode'], ['mode', 'loud'],
    ['mode', 'meta'], ['scope'], ['scope', '--pick'], ['scope', '--set', '--full'], ['scope', '--add', '--tag', 'a'],
    ['scope', '--reset'], ['attach', 'zzz'], ['attach', one], ['detach'], ['stats', '--report'], ['stats', '--reset'],
  ]
  for (const args of commands) assert.equal(ours(args).status, theirs(args).status, args.join(' '))
})

test('with capture off, only what is saved by hand enters', (t) => {
  const { root, talk, theirs } = twoConversations(t)
  srelay.setMode(root, 'off')
  talk('kept', ['about herons'])
  talk('private', ['about otters'])
  theirs(['sync'])
  assert.equal(srelay.save(root, { id: 'kept', tags: ['birds'] }).saved, 1)
  assert.deepEqual(['herons', 'birds', 'otters'].map((query) => srelay.search(root, query).hits.length), [1, 1, 0])
  assert.equal(srelay.stats(root).manual_save, 1)
  assert.throws(() => srelay.setMode(root, 'loud'), { code: 'SRELAY_BAD_INPUT' })
})

test('an export keeps to the scope unless told otherwise', (t) => {
  const { root, one, ours } = twoConversations(t)
  srelay.attach(root, [one])
  const exported = (...flags) => ours(['export', '--output', 'out.hop', '--json', ...flags]).json.sessionCount
  assert.deepEqual([exported(), exported('--all')], [1, 2])
})
