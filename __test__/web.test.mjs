// The dashboard's server, without a browser.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'

import { dashboard, run } from './support/dashboard.mjs'
import { plainWorld, world } from './support/world.mjs'

/** A second project, with one conversation. */
function another(w, name, turns) {
  const root = w.repository(name)
  w.talk(`in-${path.basename(name)}`, turns, root)
  w.ours(['init'], { cwd: root })
  return root
}

async function started(t, options) {
  const w = world(t)
  w.talk('one', ['We decided to use PostgreSQL for the orders.', 'I will write the migrations.'])
  w.ours(['init'])
  const web = await dashboard(t, w.root, options)
  return { w, web, project: await web.idOf(w.root) }
}

test('a call needs the token, this Host, and no other Origin', async (t) => {
  const { web, project } = await started(t)
  const { host, hostname, port, origin } = web.link
  const authorization = `Bearer ${web.token}`
  const status = async (headers, method = 'GET', target = `/api/brief?project=${project}`) => (await web.request(method, target, headers)).status
  assert.equal(hostname, '127.0.0.1')
  assert.match(web.token, /^[0-9a-f]{32}$/)
  for (const more of [{}, { origin }, { host: `localhost:${port}` }]) assert.equal(await status({ authorization, ...more }), 200)
  for (const wrong of [{}, { authorization: 'Bearer ' }, { authorization: authorization.slice(0, -1) }]) assert.equal(await status(wrong), 401)
  const strangers = [{ host: `shop.example:${port}` }, { host: `${host}.shop.example` }, { host: '127.0.0.1' }, { origin: 'null' }, { origin: 'http://127.0.0.1:1' }]
  for (const more of strangers) assert.equal(await status({ authorization, ...more }), 403, JSON.stringify(more))
  assert.deepEqual([await status({}, 'GET', '/'), await status({}, 'GET', `/?token=${web.token}`)], [401, 200])
  for (const change of ['correct', 'capture']) assert.equal(await status({ authorization }, 'GET', `/api/${change}`), 405)
  assert.equal(await status({ authorization }, 'GET', '/../Cargo.toml'), 404)
  const { headers } = await web.request('GET', `/?token=${web.token}`)
  assert.match(headers['content-security-policy'], /^default-src 'none'; script-src 'self'; style-src 'self';.*frame-ancestors 'none'/)
})

test('it listens on the loopback address only', { skip: process.platform !== 'linux' && 'reads /proc' }, async (t) => {
  const { web } = await started(t)
  const port = Number(web.link.port).toString(16).toUpperCase().padStart(4, '0')
  const listening = fs.readFileSync('/proc/net/tcp', 'utf8').matchAll(new RegExp(`(\\w+):${port} \\w+:0000 0A`, 'g'))
  assert.deepEqual([...listening].map(([, address]) => address), ['0100007F'])
})

test('the browser is given a link that works once, and a port in use is named', { skip: process.platform !== 'linux' && 'stands in for xdg-open' }, async (t) => {
  const w = world(t)
  const opened = path.join(w.base, 'opened')
  fs.writeFileSync(path.join(w.base, 'xdg-open'), `#!/bin/sh\necho "$1" > '${opened}'\n`, { mode: 0o755 })
  const web = await dashboard(t, w.root, { args: [], env: { PATH: w.base } })
  while (!fs.statSync(opened, { throwIfNoEntry: false })?.size) await sleep(20)
  const { search } = new URL(fs.readFileSync(opened, 'utf8'))
  assert.ok(!search.includes(web.token))
  assert.equal((await web.request('GET', `/${search}`, {})).headers.location, `/?token=${web.token}`)
  assert.equal((await web.request('GET', `/${search}`, {})).status, 401)
  const second = await run(w.root, ['web', '--no-open', '--port', web.link.port])
  assert.deepEqual([second.status, second.stderr.includes(`port ${web.link.port} cannot be used`)], [1, true])
})

test('the brief is the one that agents get, and each line names its own source', async (t) => {
  const { w, web, project } = await started(t)
  w.ours(['deposit', '--title', 'Carts', '--handoff', 'Start with\nthe totals', '--questions', 'Do guests keep carts?'])
  for (let n = 0; n < 12; n++) w.ours(['record', `Rule ${n}: ${`word${n} `.repeat(16)}\nOpen questions:`])
  const { text, lines } = await web.call('GET brief', { project })
  assert.equal(text, w.ours(['brief', '--json']).json.brief)
  assert.equal(lines.map((line) => line.text).join('\n'), text)
  assert.deepEqual(lines.map(({ part }) => part[0] + part[1]).join(' ').replace(/(it )+/, 'it '), 'he ha he it he it')
  for (const { text: line, item } of lines.filter(({ item }) => item)) assert.ok(line.endsWith(item.text.replace(/\s+/g, ' ')), line)
  const leftOut = (await web.call('GET items', { project })).items
  assert.equal(leftOut.length + lines.filter(({ item }) => item).length, 14)
  assert.equal((await web.call('POST correct', { project, item: 'PostgreSQL', action: 'retract' })).error.code, 'SRELAY_NOT_FOUND')
  await web.call('POST correct', { project, item: leftOut.at(-1).id, action: 'pin' })
  assert.match(w.ours(['brief']).stdout, /newest first\):\n- .* PostgreSQL/)
})

test('the timeline of all projects pages through every entry once, even those of one instant', async (t) => {
  const { w, web } = await started(t)
  const other = another(w, 'blog', ['hello'])
  const timestamp = '2026-03-05T10:00:00.000Z'
  for (const [side, cwd] of [w.root, other].entries()) {
    for (let n = 0; n < 70; n++) w.append(w.transcript(`${side}-${n}`, cwd), [w.record('user', `chat ${side}-${n}`, { cwd, timestamp })])
  }
  do await web.call('POST capture', { project: 'all' })
  while ((await web.call('GET projects')).projects.some(({ conversations }) => conversations < 71))
  const titles = []
  for (let before = ''; before !== null; ) {
    const page = await web.call('GET timeline', { project: 'all', before })
    titles.push(...page.entries.map(({ title }) => title))
    before = page.older
  }
  assert.deepEqual([titles[0], titles.length, new Set(titles).size], ['hello', 142, 142])
})

test('a draft is listed only when asked for', async (t) => {
  const { w, web, project } = await started(t)
  w.append(w.transcript('one'), [w.record('assistant', [{ type: 'tool_use', id: 'read', name: 'Read', input: { file_path: path.join(w.root, 'a.rs') } }])])
  w.ours(['hook', 'agent-stop', '--host', 'claude-code'], { input: JSON.stringify({ session_id: 'one', cwd: w.root }) })
  const listed = async (more) => (await web.call('GET timeline', { project, ...more })).entries
  const [[conversation, ...others], [draft]] = [await listed(), await listed({ drafts: true, kind: 'handoffs' })]
  assert.deepEqual([others, draft.draft, draft.snapshot.biggest.path], [[], true, 'a.rs'])
  assert.equal((await web.call('GET package', { project, id: draft.packageId })).conversation, conversation.sessionId)
})

test('a library that only SessionRelay has written is shown, without its secrets', async (t) => {
  const w = plainWorld(t)
  const secret = `ghp_${'a1B2'.repeat(9)}`
  w.talk('one', [`Deploy with ${secret}`, 'Done.'])
  for (const args of [['init', '--yes'], ['sync']]) w.theirs(args)
  const web = await dashboard(t, w.root)
  const project = await web.idOf(w.root)
  const { entries } = await web.call('GET timeline', { project, drafts: true })
  const session = entries[0].sessionId
  const { messages } = await web.call('GET messages', { project, session })
  assert.deepEqual([messages.length, await web.call('GET find', { project, session, q: secret })], [2, { seqs: [] }])
  assert.doesNotMatch(JSON.stringify([entries, messages, await web.call('GET search', { project, q: 'deploy' })]), /a1B2/)
})

test('no project answers for another, even when its own library is damaged or gone', async (t) => {
  const { w, web, project } = await started(t)
  const [blog, inner] = [another(w, 'blog', ['We decided to use Hugo for the blog.']), another(w, '我的 shop/vendor', ['We decided to use Zig here.'])]
  const [blogId, innerId] = [await web.idOf(blog), await web.idOf(inner)]
  const { item } = (await web.call('GET brief', { project })).lines.at(-1)
  assert.deepEqual((await web.call('GET search', { project: blogId, q: 'PostgreSQL' })).hits, [])
  assert.deepEqual((await web.call('GET search', { project: 'all', q: 'Hugo' })).hits.map((hit) => hit.project), [blogId])
  for (const [call, params] of [['GET messages', { session: item.sessionId }], ['POST correct', { item: item.id, action: 'retract' }]]) {
    for (const wrong of [blogId, w.root]) assert.equal((await web.call(call, { project: wrong, ...params })).error.code, 'SRELAY_NOT_FOUND')
  }
  assert.equal((await web.call('GET brief')).error.code, 'SRELAY_BAD_INPUT')

  // The server lets go of a library a second after it was last read.
  await sleep(1500)
  fs.rmSync(path.join(inner, '.sessionrelay'), { recursive: true })
  fs.rmSync(path.join(inner, '.git'), { recursive: true })
  fs.writeFileSync(path.join(blog, '.sessionrelay', 'relay.sqlite'), 'not a database'.repeat(500))
  assert.equal((await web.call('GET brief', { project: innerId })).error.code, 'SRELAY_NOT_FOUND')
  assert.equal((await web.call('GET brief', { project: blogId })).error.code, 'SRELAY_CORRUPT_LIBRARY')
  const { entries, problems } = await web.call('GET timeline', { project: 'all' })
  assert.deepEqual([entries.map((entry) => entry.project), problems.map((problem) => problem.project)], [[project], [blogId]])
})

test('search finds a word that is half typed, and keeps to its period', async (t) => {
  const { w, web, project } = await started(t)
  w.append(w.transcript('old'), [w.record('user', 'The first migration', { timestamp: new Date(Date.now() - 10 * 86_400_000).toISOString() })])
  w.ours(['sync'])
  const count = async (q, days = '') => (await web.call('GET search', { project, q, days })).hits.length
  for (let length = 2; length <= 'migrations'.length; length++) assert.equal(await count('migrations'.slice(0, length)), 2, `${length} letters`)
  assert.deepEqual([await count('orders postg'), await count('pos '), await count('migration', 7), await count('migration', 30)], [1, 0, 1, 2])
  assert.equal((await web.call('GET search', { project, q: 'x', days: '-1' })).error.code, 'SRELAY_BAD_INPUT')
})
