import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'

import { srelay, world } from './support/world.mjs'

/** A project with a library, another beside it, and a conversation in the first. */
function twoProjects(t) {
  const w = world(t)
  const other = w.repository('blog')
  for (const root of [w.root, other]) srelay.init(root)
  const call = (name, args, more) => srelay.callTool(name, args, { cwd: w.root, scope: 'one', ...more })
  return { ...w, other, call }
}

const decided = (root) => srelay.decisions(root).map(({ text }) => text)

test('every tool has a unique name, a schema, and words that no template expands', () => {
  const all = srelay.tools()
  assert.equal(new Set(all.map(({ name }) => name)).size, all.length)
  for (const { name, description, parameters } of all) {
    assert.doesNotMatch(name, /delete|forget|remove|archive|rebuild/)
    const words = [description, ...Object.values(parameters.properties).map((it) => it.description)]
    assert.ok(words.every((text) => text && !text.includes('{{')), name)
    assert.ok(parameters.required.every((key) => key in parameters.properties), name)
  }
  assert.throws(() => srelay.tools({ host: 'emacs' }), { code: 'SRELAY_BAD_INPUT' })
})

test('DSH keeps the names and parameters of its earlier plugin', () => {
  const offered = Object.fromEntries(srelay.tools({ host: 'dsh' }).map((tool) => [tool.name, tool.parameters]))
  const expected = {
    srelay_search: [['query'], ['limit', 'topic', 'tag']],
    srelay_show: [['sessionIdPrefix'], ['range']],
    srelay_record: [['summary'], ['tag', 'sessionId', 'kind', 'pinned', 'supersedes']],
    srelay_init: [[], ['projectPath']],
    srelay_bind_project: [['projectPath'], []],
    srelay_confirm_bind_project: [[], []],
    srelay_cancel_bind_project: [[], []],
  }
  for (const [name, [required, optional]] of Object.entries(expected)) {
    assert.deepEqual(offered[name].required, required)
    assert.deepEqual(Object.keys(offered[name].properties), [...required, ...optional])
  }
})

test('a wrong call is told what to change', (t) => {
  const { call } = twoProjects(t)
  const mistakes = [
    ['srelay_find', {}, /not a tool.*srelay_search/],
    ['srelay_search', {}, /`query` is missing.*query \(required\), limit/],
    ['srelay_search', { query: ' ' }, /`query` is missing or empty/],
    ['srelay_search', { q: 'x' }, /`q` is not a parameter/],
    ['srelay_search', 'x', /must be a JSON object/],
    ['srelay_search', { query: JSON.parse(`${'['.repeat(50_000)}${']'.repeat(50_000)}`) }, /must be plain JSON/],
    ['srelay_search', { query: 7 }, /`query` must be a string/],
    ['srelay_search', { query: 'x', limit: -1 }, /`limit` must be a whole number.*-1/],
    ['srelay_record', { summary: 'x', kind: 'rule' }, /one of decision, negative, question/],
    ['srelay_show', { sessionIdPrefix: 'ffff', range: 'a-b' }, /10:40/],
    ['srelay_pin', { item: 'x'.repeat(100_000) }, /^no decision.{0,2000}$/],
  ]
  for (const [name, args, expected] of mistakes) {
    const { ok, error } = call(name, args)
    assert.equal(ok, false)
    assert.match(error, expected)
  }
  assert.ok(call('srelay_search', { query: 'x', limit: '3', tag: null, topic: undefined }).ok)
})

test('what is recorded can be found, pinned, superseded and retracted, and is never deleted', (t) => {
  const { call, root } = twoProjects(t)
  const { id } = call('srelay_record', { summary: 'Use Postgres with style={{a:1}}', tag: 'db，infra' }).payload
  assert.match(srelay.brief(root), /Use Postgres with style=\{\{a:1\}\}/)
  assert.match(call('srelay_search', { query: 'postgres', tag: 'infra' }).payload, /note: Use Postgres/)
  assert.equal(call('srelay_pin', { item: id }).payload.item.pinned, true)
  assert.equal(call('srelay_unpin', { item: 'postgres' }).payload.item.pinned, false)
  call('srelay_record', { summary: 'Use SQLite instead', supersedes: id })
  assert.deepEqual(decided(root), ['Use SQLite instead'])
  call('srelay_retract', { item: 'SQLite' })
  call('srelay_record', { summary: 'Which region?', kind: 'question' })
  assert.equal(srelay.unresolved(root).length, 1)
  call('srelay_resolve', { item: 'region', note: 'Tokyo' })
  assert.deepEqual([decided(root), srelay.unresolved(root), srelay.list(root).length], [[], [], 3])
})

test('a long conversation is shown a page at a time, with nothing skipped', (t) => {
  const { call, root, talk } = twoProjects(t)
  talk('long', Array.from({ length: 30 }, (_, n) => `turn-${n} ${'很长的内容 '.repeat(400)}`))
  srelay.sync(root)
  const seen = []
  for (let range = ':'; range; ) {
    const { payload } = call('srelay_show', { sessionIdPrefix: 'long', range })
    assert.ok(payload.length <= 12_000)
    seen.push(...payload.match(/^turn-\d+/gm))
    range = payload.match(/range "(\d+:)"/)?.[1]
  }
  assert.deepEqual(seen, Array.from({ length: 30 }, (_, n) => `turn-${n}`))
})

test('a large listing is cut to size and says so', (t) => {
  const { call, root } = twoProjects(t)
  for (let n = 0; n < 40; n++) srelay.record(root, `Rule ${n}: ${'规则'.repeat(2000)}`)
  const { payload } = call('get_decisions', {})
  assert.ok(Buffer.byteLength(JSON.stringify(payload)) <= 56 * 1024)
  assert.deepEqual([payload.truncated, payload.count], [true, payload.decisions.length])
  assert.match(payload.decisions[0].text, /^Rule 39/)
})

test('only the host can confirm a binding, and only the proposal that was shown', (t) => {
  const { call, root, other, repository } = twoProjects(t)
  const third = srelay.init(repository('third')).root
  const current = (scope = 'one') => srelay.resolveProject({ cwd: root, scope }).root
  const confirm = (more, args = {}) => call('srelay_confirm_bind_project', args, more)
  assert.match(confirm().error, /no binding is proposed/)

  call('srelay_bind_project', { projectPath: other })
  const { token, question } = confirm().confirm
  assert.ok(question.includes(other))
  assert.equal(confirm({}, { confirmed: token }).ok, false)
  assert.equal(confirm({ scope: 'two', confirmed: token }).ok, false)
  for (const projectPath of [third, other]) {
    call('srelay_bind_project', { projectPath })
    assert.equal(confirm({ confirmed: token }).ok, false)
  }
  assert.equal(current(), root)

  assert.ok(confirm({ confirmed: confirm().confirm.token }).ok)
  call('srelay_record', { summary: 'Posts are Markdown' })
  assert.deepEqual([current(), current('two'), decided(other), decided(root)], [other, root, ['Posts are Markdown'], []])
})

test('a proposal can be cancelled, and needs a library and a conversation', (t) => {
  const { call, other, repository } = twoProjects(t)
  assert.match(call('srelay_bind_project', { projectPath: '.' }).payload, /already uses/)
  assert.match(call('srelay_bind_project', { projectPath: repository('bare') }).error, /no memory library/)
  assert.match(call('srelay_bind_project', { projectPath: other }, { scope: undefined }).error, /no conversation/)
  call('srelay_bind_project', { projectPath: '../blog' })
  assert.match(call('srelay_cancel_bind_project').payload, /dropped/)
  assert.equal(call('srelay_confirm_bind_project').confirm, undefined)
})

test('a folder with no library is never answered from another project, and can be set up', (t) => {
  const { call, home, repository } = twoProjects(t)
  const cwd = repository('new')
  assert.match(call('srelay_search', { query: 'x' }, { cwd }).error, /new has no memory library/)
  assert.match(call('srelay_init', {}, { cwd }).payload, /now has a memory library\.$/)
  assert.ok(call('srelay_search', { query: 'x' }, { cwd }).ok)
  assert.match(call('srelay_init', { projectPath: home }).error, /home folder/)
  assert.ok(!fs.existsSync(path.join(home, '.sessionrelay')))
})
