import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'

import { missingFrom, withServer } from './support/mcp.mjs'
import { plainWorld, srelay, world } from './support/world.mjs'

const decided = (root) => srelay.decisions(root).map(({ text }) => text)
const YES = { action: 'accept', content: { confirm: true } }

function twoProjects(t) {
  const w = world(t)
  const other = w.repository('另一个 blog')
  for (const root of [w.root, other]) srelay.init(root)
  srelay.record(other, 'Posts are Markdown')
  return { ...w, other }
}

test("every tool of SessionRelay's is here, with its parameters", async (t) => {
  const { root } = plainWorld(t)
  srelay.init(root)
  const listed = (theirs) => withServer({ cwd: root, theirs }, async (_, client) => (await client.listTools()).tools)
  const [ours, theirs] = [await listed(false), await listed(true)]
  const outline = ({ type, enum: choices, properties = {}, required = [] }, like = { properties }) => ({
    type: type === 'integer' ? 'number' : type,
    choices: like.enum && choices?.toSorted(),
    required: required.toSorted(),
    members: Object.entries(like.properties ?? {}).map(([key, member]) => [key, outline(properties[key] ?? {}, member)]),
  })
  assert.equal(theirs.length, 16)
  for (const { name, inputSchema } of theirs) {
    assert.deepEqual(outline(ours.find((tool) => tool.name === name)?.inputSchema ?? {}, inputSchema), outline(inputSchema), name)
  }
  assert.ok(ours.every(({ annotations }) => annotations.destructiveHint === false))
  assert.deepEqual(ours.map(({ name }) => name), srelay.tools({ host: 'mcp' }).map(({ name }) => name))
})

test("on one library, our results have all the fields of SessionRelay's", async (t) => {
  const { root, talk, theirs } = plainWorld(t)
  talk('one', ['我们决定采用 PostgreSQL 做主库，见 src/db.ts。', '好的，已修改 src/db.ts', '缓存要不要用 Redis？这个待定，以后再说。'])
  talk('two', ['PostgreSQL 索引怎么建，src/db.ts 很慢', '按月分区'])
  theirs(['init', '--yes'])
  const [one, two] = ['one', 'two'].map((id) => theirs(['save', id, '--json']).json.sessionIds[0])
  const calls = [
    ['search_sessions', { query: 'PostgreSQL' }],
    ['get_session_detail', { session_id: one, include_exchanges: true }],
    ['get_session_detail', { session_id: 'zzz' }],
    ['list_sessions', { state: 'confirmed' }],
    ['get_decisions', {}],
    ['get_unresolved', {}],
    ['get_file_history', { file_path: 'src/db.ts' }],
    ['suggest_related_sessions', { session_id: one }],
    ['suggest_related_sessions', { session_id: 'zzz' }],
    ['annotate_session', { session_id: one, add_tags: ['db'], summary: '主库' }],
    ['annotate_session', { session_id: 'zzz' }],
    ['link_sessions', { session_id: one, linked_ids: [two, 'zzz'] }],
    ['get_linked_sessions', { session_id: two }],
    ['save_note', { title: '笔记', content: '连接池上限是 20' }],
    ['set_scope', { mode: 'predicate', filters: { tags: ['db'] } }],
    ['get_stats', {}],
    ['get_stats', { project: path.join(root, 'nowhere') }],
  ]
  await withServer({ cwd: root, theirs: true }, (callTheirs) =>
    withServer({ cwd: root }, async (callOurs) => {
      for (const [name, args] of calls) {
        const [expected, got] = [await callTheirs(name, args), await callOurs(name, args)]
        assert.deepEqual(missingFrom(got, expected), [], name)
        for (const key of ['ok', 'found', 'isError', 'error', 'linked', 'missed', 'userTags']) {
          if (key in expected) assert.deepEqual(got[key], expected[key], `${name}.${key}`)
        }
      }
    }),
  )
})

test('it catches up before each answer, and searches conversations of any age', async (t) => {
  const { root, talk, append, record, transcript } = world(t)
  srelay.init(root)
  append(transcript('old'), [record('user', 'We decided to use Kafka for the event log.', { timestamp: '2020-03-05T10:00:00.000Z' })])
  await withServer({ cwd: root }, async (call) => {
    assert.equal((await call('search_sessions', { query: 'kafka', until: '2020-03-05' })).hits[0].sourceSessionId, 'old')
    assert.equal((await call('list_sessions')).count, 1)
    talk('new', ["Let's use Redis for the cache."])
    assert.equal((await call('search_sessions', { query: 'redis' })).count, 1)
    assert.match((await call('srelay_brief')).brief, /Redis[^]*Kafka/)
  })
})

test('when capture fails it still answers, and says what may be missing', async (t) => {
  const { root, other } = twoProjects(t)
  fs.writeFileSync(path.join(other, '.sessionrelay', 'config.json'), '{')
  await withServer({ cwd: root }, async (call) => {
    const { count, warning } = await call('get_decisions', { project: other })
    assert.equal(count, 1)
    assert.match(warning, /may be missing.*config\.json/)
  })
})

test('a long conversation comes a page at a time, and a wrong call is a result that says why', async (t) => {
  const { root, talk } = world(t)
  srelay.init(root)
  talk('long', Array.from({ length: 45 }, () => '很长的内容'.repeat(1000)))
  await withServer({ cwd: root }, async (call) => {
    const seen = []
    for (let start = '1'; start; ) {
      const page = await call('get_session_detail', { session_id: 'long', start_msg: Number(start), max_chars: 1e9 })
      assert.ok(Buffer.byteLength(JSON.stringify(page)) <= 56 * 1024)
      seen.push(...page.messages.map(({ content }) => content.length))
      start = page.hint?.match(/start_msg (\d+)/)[1]
    }
    assert.deepEqual(seen, Array(45).fill(5000))
    assert.match((await call('search_sessions', { query: 'x', since: 'soon' })).message, /not a date/)
    assert.match((await call('set_scope', { filters: { topic: 'x' } })).message, /`topic` is not a parameter.*topics/)
    assert.equal((await call('srelay_init')).isError, true)
  })
})

test('the project is the one in the environment, else the folder, else the roots, else the only one', async (t) => {
  const { root, home, repository } = world(t)
  srelay.init(root)
  const served = (options) => withServer(options, async (call) => call('get_stats').then((it) => it.root ?? it.error))
  assert.equal(await served({ cwd: home }), root)

  const other = srelay.init(repository('另一个 blog')).root
  fs.mkdirSync(path.join(root, 'src'))
  assert.equal(await served({ cwd: root, env: { SRELAY_PROJECT_ROOT: other } }), other)
  assert.equal(await served({ cwd: path.join(root, 'src'), roots: [other] }), root)
  assert.equal(await served({ cwd: home, roots: [other, path.join(home, 'tmp')] }), other)
  assert.equal(await served({ cwd: home, roots: [root, path.join(root, 'src')] }), root)
  assert.equal(await served({ cwd: home, roots: [root, other] }), 'unresolved_project')
  await withServer({ cwd: home }, async (call) => {
    const { isError, candidates, tried } = await call('get_decisions')
    assert.deepEqual([isError, candidates.map((it) => it.root).toSorted(), tried.registry], [true, [root, other].toSorted(), 'ambiguous'])
    assert.equal((await call('get_stats', { project: other })).root, other)
  })
})

test('a real project with no library is never answered from another', async (t) => {
  const { root, base, home, repository, ours } = world(t)
  srelay.init(root)
  const [bare, plain] = [repository('bare'), path.join(base, 'plain')]
  fs.mkdirSync(plain)
  const cases = [{ cwd: bare }, { cwd: bare, roots: [root] }, { cwd: plain }, { cwd: plain, roots: [plain, root] }, { cwd: home, roots: [bare] }]
  for (const options of cases) {
    assert.equal((await withServer(options, (call) => call('get_stats'))).error, 'unresolved_project', JSON.stringify(options))
  }
  assert.equal(ours(['serve'], { env: { ...process.env, SRELAY_PROJECT_ROOT: bare } }).status, 1)
  await withServer({ cwd: bare }, async (call) => {
    srelay.init(bare)
    assert.equal((await call('get_stats')).root, bare)
  })
})

test('`project` reads another project for one call, and writes nothing there without a clear yes', async (t) => {
  const { root, other } = twoProjects(t)
  const refusals = [{ action: 'decline' }, { action: 'cancel' }, { action: 'accept' }, { action: 'accept', content: { confirm: false } }]
  const people = [undefined, () => Promise.reject(new Error('no dialog')), ...refusals.map((answer) => () => answer)]
  for (const person of people) {
    await withServer({ cwd: root, person }, async (call) => {
      assert.equal((await call('get_decisions', { project: other })).count, 1)
      assert.equal((await call('srelay_retract', { item: 'Markdown', project: other })).error, 'not_confirmed')
      assert.equal((await call('save_note', { title: 'Note', content: 'Some text', project: other })).error, 'not_confirmed')
      assert.equal((await call('get_stats')).root, root)
    })
  }
  assert.deepEqual([decided(other), srelay.list(other).length, decided(root)], [['Posts are Markdown'], 1, []])
})

test('a yes binds that connection alone, until it closes', async (t) => {
  const { root, other, home } = twoProjects(t)
  const asked = []
  const person = ({ message }) => (asked.push(message), YES)
  await withServer({ cwd: root, person }, async (call) => {
    await call('srelay_record', { summary: 'Drafts stay private', project: other })
    await call('srelay_record', { summary: 'Feeds are Atom' })
    await call('srelay_record', { summary: 'Prices are in cents', project: root })
    assert.equal((await withServer({ cwd: root }, (second) => second('get_stats'))).root, root)
  })
  assert.deepEqual(asked.map((message) => message.includes(other)), [true])
  assert.deepEqual([decided(other).length, decided(root)], [3, ['Prices are in cents']])
  assert.deepEqual(fs.readdirSync(path.join(home, '.sessionrelay-registry', 'bindings')), [])
})

test('a line that is not JSON does not end the session, and stdout holds only the protocol', (t) => {
  const { root, ours } = world(t)
  srelay.init(root)
  const params = { protocolVersion: '2024-11-05', capabilities: {}, clientInfo: { name: 'test', version: '1' } }
  const line = (message) => JSON.stringify({ jsonrpc: '2.0', ...message })
  const lines = [
    line({ id: 1, method: 'initialize', params }),
    line({ method: 'notifications/initialized' }),
    '{ not json',
    line({ id: 2, method: 'tools/call', params: { name: 'get_stats' } }),
  ]
  const { status, stdout } = ours(['serve'], { input: `${lines.join('\r\n')}\r\n` })
  const answers = stdout.trim().split('\n').map((answer) => JSON.parse(answer))
  assert.equal(status, 0)
  assert.equal(JSON.parse(answers.find(({ id }) => id === 2).result.content[0].text).root, root)
})

test('a bad snapshot is refused in Relay’s shape, and the corrected call is stored', async (t) => {
  const { root } = world(t)
  srelay.init(root)
  await withServer({ cwd: root }, async (_, client) => {
    const deposit = (more) => client.callTool({ name: 'relay_deposit', arguments: { title: 'Opaque tokens', ...more } })
    const refused = await deposit({ context_snapshot: { files: 1 } })
    const { error, message } = JSON.parse(refused.content[0].text)
    assert.deepEqual([refused.isError, error], [true, 'invalid_context_snapshot'])
    assert.match(message, /^context_snapshot: missing or invalid session_shape/)
    assert.equal(JSON.parse((await deposit({})).content[0].text).title, 'Opaque tokens')
  })
})
