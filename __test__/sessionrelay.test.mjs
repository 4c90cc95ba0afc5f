// One library, used by turns by us and by the real SessionRelay 0.5.1.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'

import { query } from './support/library.mjs'
import { plainWorld, srelay } from './support/world.mjs'

function assertSound(root) {
  assert.deepEqual(query(root, 'PRAGMA integrity_check'), [{ integrity_check: 'ok' }])
  for (const table of ['messages_fts', 'sessions_fts']) query(root, `INSERT INTO ${table} (${table}, rank) VALUES ('integrity-check', 1)`)
  assert.deepEqual(query(root, 'SELECT id FROM sessions WHERE message_count <> (SELECT count(*) FROM messages WHERE session_id = sessions.id)'), [])
  assert.deepEqual(query(root, 'PRAGMA user_version'), [{ user_version: 5 }])
}

const said = (root, id) => srelay.show(root, id).messages.map(({ content }) => content)

test('we write the rows, tokens, cursors and schema that it would', (t) => {
  const { root, talk, theirs } = plainWorld(t)
  talk('a', ['数据库索引按月分区，他来到了网易杭研大厦', 'getUserById ＡＢＣ C++ café src/db/query.ts. 重跑gen-itgc后'])
  const snapshot = () => [
    query(root, 'SELECT session_id, role, content, search_text, seq_num, created_at FROM messages'),
    query(root, 'SELECT id, source, source_session_id, project_id, origin, title, meta_text, message_count, source_file FROM sessions'),
    query(root, 'SELECT source, file_path, cursor FROM source_files'),
    query(root, `SELECT m.name, c.name AS "column", c.type, c."notnull", c.dflt_value, c.pk FROM sqlite_schema m LEFT JOIN pragma_table_info(m.name) c
      WHERE m.name NOT GLOB '*srelay_*' ORDER BY m.name, c.cid`),
  ]
  theirs(['init', '--yes'])
  const expected = snapshot()
  fs.rmSync(path.join(root, '.sessionrelay'), { recursive: true })
  srelay.sync(srelay.init(root).root)
  assert.deepEqual(snapshot(), expected)
})

for (const creator of ['it', 'we']) {
  test(`alternating syncs double nothing in a library that ${creator} created`, (t) => {
    const { root, talk, theirs } = plainWorld(t)
    talk('a', ['opening'])
    if (creator === 'it') theirs(['init', '--yes'])
    else srelay.init(root)
    srelay.sync(root)
    talk('a', ['它写的分区方案'])
    assert.equal(theirs(['sync', '--json']).json.newMessages, 1)
    assert.equal(srelay.search(root, '分区方案').hits.length, 1)
    assert.equal(srelay.sync(root).newMessages, 0)
    talk('a', ['我们写的缓存方案'])
    assert.equal(srelay.sync(root).newMessages, 1)
    assert.equal(theirs(['sync', '--json']).json.newMessages, 0)
    assert.equal(theirs(['search', '缓存', '--json']).json.count, 1)
    assert.deepEqual(said(root, 'a'), ['opening', '它写的分区方案', '我们写的缓存方案'])
    assertSound(root)
  })
}

test('its confirm and forget work on our rows, and our decisions outlive its confirm', (t) => {
  const { root, talk, theirs } = plainWorld(t)
  talk('a', ['We decided to use Redis for sessions.'])
  srelay.sync(srelay.init(root).root)
  srelay.pin(root, 'Redis')
  const note = srelay.record(root, 'Ship on Fridays')
  assert.deepEqual(theirs(['decisions', '--json']).json.decisions.map(({ text }) => text), ['Ship on Fridays'])
  const { sessionId } = srelay.search(root, 'redis').hits[0]
  for (const id of [sessionId, note.sessionId]) assert.equal(theirs(['confirm', id]).status, 0)
  srelay.sync(root)
  assert.deepEqual(srelay.decisions(root).map(({ pinned }) => pinned), [true, false])

  assert.equal(theirs(['forget', sessionId, '--yes']).status, 0)
  assert.doesNotMatch(srelay.brief(root), /Redis/)
  talk('a', ['more about Redis'])
  srelay.sync(root)
  assert.deepEqual(srelay.search(root, 'redis').hits, [])
  assertSound(root)
})

test('where it read first, we repair its rows and add the files touched', (t) => {
  const { root, record, append, transcript, theirs } = plainWorld(t)
  const secret = 'ghp_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8'
  const history = [
    record('user', '<command-name>/clear</command-name>'),
    record('user', `我们不采用 MongoDB。token 是 ${secret}`),
    record('assistant', [{ type: 'tool_use', id: 'toolu_0123456789abcdef', name: 'Read', input: { file_path: path.join(root, 'src/pool.rs') } }]),
  ]
  append(transcript('a'), history)
  append(transcript('fork'), [{ type: 'queue-operation', timestamp: new Date().toISOString() }, ...history, record('user', 'forked')])
  theirs(['init', '--yes'])
  for (const { sessionId } of srelay.list(root)) theirs(['confirm', sessionId])
  assert.doesNotMatch(JSON.stringify([srelay.brief(root), said(root, 'a'), srelay.search(root, 'token')]), /ghp_/)

  srelay.sync(root)
  assert.deepEqual([said(root, 'a'), said(root, 'fork')], [['我们不采用 MongoDB。token 是 [redacted]'], ['forked']])
  assert.deepEqual(srelay.list(root).map(({ title }) => title).sort(), ['forked', '我们不采用 MongoDB。token 是 [redacted]'])
  assert.doesNotMatch(JSON.stringify([query(root, 'SELECT * FROM sessions'), query(root, 'SELECT * FROM messages')]), /ghp_/i)
  assert.deepEqual(srelay.decisions(root).map(({ kind }) => kind), ['negative'])
  assert.equal(srelay.history(root, 'pool.rs')[0].action, 'read')
  assertSound(root)
})

test('what it archived, or read in mode meta, does not come back', (t) => {
  const { root, talk, theirs } = plainWorld(t)
  talk('archived', ['我们决定采用 gRPC 做服务通信'])
  theirs(['init', '--yes'])
  const [{ sessionId }] = srelay.list(root)
  theirs(['confirm', sessionId])
  theirs(['archive', '--sessions', sessionId])
  theirs(['mode', 'meta'])
  talk('private', ['a title', 'withheld words'])
  theirs(['sync'])
  theirs(['mode', 'full'])
  assert.equal(srelay.sync(root).newMessages, 0)
  assert.match(srelay.brief(root), /gRPC/)
})
