// ZCode, Qoder and Trae stores as the real SessionRelay reads them, and `ingest` through the addon.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'

import { node22, plainWorld, srelay } from './support/world.mjs'

const RUN_SQL = `const db = new (require('node:sqlite').DatabaseSync)(process.argv[1])
  console.log(JSON.stringify(JSON.parse(process.argv[2]).map(([sql, ...values]) => db.prepare(sql).all(...values)).at(-1)))`

/** Runs statements, each as `[sql, ...values]`, and gives the rows of the last. */
function sql(file, ...statements) {
  fs.mkdirSync(path.dirname(file), { recursive: true })
  return JSON.parse(execFileSync(node22, ['--no-warnings', '-e', RUN_SQL, file, JSON.stringify(statements)], { encoding: 'utf8' }))
}

const START = Date.parse('2026-03-05T10:00:00Z')
const text = (words) => ({ type: 'text', text: words })

function clients(t) {
  const world = plainWorld(t)
  const { home, root } = world
  const store = path.join(home, '.zcode', 'cli', 'db', 'db.sqlite')
  const message = (id, sequence, data, ...parts) => [
    ['INSERT INTO message VALUES (?, ?, ?, ?, ?, ?)', `m${id}`, 'sess', sequence, START + id, START + id, JSON.stringify(data)],
    ...parts.map((part, n) => ['INSERT INTO part VALUES (?, ?, ?, ?, ?, ?, ?)', `p${id}-${n}`, `m${id}`, 'sess', n, START + id, START + id, JSON.stringify(part)]),
  ]
  sql(
    store,
    ['CREATE TABLE session (id TEXT PRIMARY KEY, parent_id, directory, title, time_created INTEGER, time_updated INTEGER)'],
    ['CREATE TABLE message (id TEXT PRIMARY KEY, session_id, sequence INTEGER, time_created INTEGER, time_updated INTEGER, data)'],
    ['CREATE TABLE part (id TEXT PRIMARY KEY, message_id, session_id, sequence INTEGER, time_created INTEGER, time_updated INTEGER, data)'],
    ['INSERT INTO session VALUES (?, NULL, ?, ?, ?, ?)', 'sess', root, 'Pools', START, Date.now()],
    ...message(1, 0, { role: 'user' }, text('first'), text('second')),
    ...message(2, 1, { role: 'assistant' }, { type: 'step-start' }),
    ...message(3, null, { role: 'assistant' }, text('half a')),
  )
  const line = (role, words) => ({ role, message: { content: [text(words)] } })
  const chat = path.join(home, '.qoder-cn', 'cache', 'projects', 'shop-1a2b3c4d', 'conversation-history', 'task', 'task.jsonl')
  world.append(chat, [line('user', '<system-reminder>x</system-reminder><user_query>hello</user_query>'), line('assistant', 'hi')])
  const workspace = path.join(home, 'AppData', 'Roaming', 'Trae CN', 'User', 'workspaceStorage', 'abc')
  const prompts = JSON.stringify([{ inputText: ' 你好 ' }, { inputText: '' }, { inputText: 'third' }])
  sql(path.join(workspace, 'state.vscdb'), ['CREATE TABLE ItemTable (key, value)'], ['INSERT INTO ItemTable VALUES (?, ?)', 'icube-ai-agent-storage-input-history', prompts])
  // SessionRelay takes what follows three slashes for the whole path.
  fs.writeFileSync(path.join(workspace, 'workspace.json'), JSON.stringify({ folder: `file:///${root.replaceAll('\\', '/')}` }))

  const library = path.join(root, '.sessionrelay', 'relay.sqlite')
  const stored = () => ({
    sessions: sql(library, ['SELECT id, source, source_session_id, source_file, message_count FROM sessions ORDER BY id']),
    messages: sql(library, ['SELECT session_id, seq_num, role, content FROM messages ORDER BY 1, 2']),
    cursors: sql(library, ['SELECT source, file_path, cursor FROM source_files ORDER BY 1']),
  })
  const theirInit = () => assert.equal(world.theirs(['init', '--yes', '--sources', 'zcode,qoder,trae']).status, 0)
  return { ...world, store, library, message, stored, theirInit }
}

test("ids, numbers and cursors are SessionRelay's own", (t) => {
  const { root, library, stored, theirInit, theirs } = clients(t)
  theirInit()
  const expected = stored()
  assert.deepEqual(expected.sessions.map((session) => session.source).toSorted(), ['qoder', 'trae', 'zcode'])
  assert.equal(srelay.sync(root).newMessages, 0)
  assert.deepEqual(stored(), expected)

  for (const suffix of ['', '-wal', '-shm']) fs.rmSync(library + suffix, { force: true })
  srelay.init(root)
  assert.equal(srelay.sync(root).newMessages, 6)
  assert.deepEqual(stored(), expected)
  assert.equal(theirs(['sync', '--json']).json.newMessages, 0)
})

test('a ZCode row that SessionRelay stored half written is completed, and its noise removed', (t) => {
  const { root, store, message, theirInit } = clients(t)
  sql(store, ...message(4, 4, { role: 'user', semantics: { kind: 'system_reminder' } }, text('reminder')))
  theirInit()
  sql(store, ["UPDATE part SET data = replace(data, 'half a', 'half a reply')"])
  srelay.sync(root)
  assert.deepEqual(srelay.show(root, 'sess').messages.map((it) => it.content), ['first\nsecond', 'half a reply'])
})

test('what SessionRelay archived does not come back', (t) => {
  const { root, library, stored, theirInit } = clients(t)
  theirInit()
  sql(library, ['DELETE FROM messages'])
  assert.equal(srelay.sync(root).newMessages, 0)
  assert.deepEqual(stored().messages, [])
})

test('an ingested conversation reaches the brief, and SessionRelay finds it', (t) => {
  const { root, theirs } = plainWorld(t)
  srelay.init(root)
  const conversation = { source: 'cursor', id: 'c1', createdAt: START, messages: [{ role: 'user', content: 'We decided to use Vite.', createdAt: Date.now() }] }
  const { sessionId, newMessages } = srelay.ingest(root, conversation)
  assert.deepEqual([newMessages, srelay.ingest(root, conversation).newMessages], [1, 0])
  assert.match(srelay.brief(root), /Vite/)
  assert.equal(theirs(['search', 'vite', '--json']).json.hits[0].sessionId, sessionId)
  assert.throws(() => srelay.ingest(root, { source: 'cursor', messages: [] }), { code: 'SRELAY_BAD_INPUT', message: /`id`/ })
})
