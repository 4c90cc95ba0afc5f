// Getting a model, and keeping its vectors in step with the library. The model is a tiny one, run by the real engine.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'

import { mockHub, tinyModel, writeModel } from './support/hub.mjs'
import { query } from './support/library.mjs'
import { executable, plainWorld, srelay, world } from './support/world.mjs'

/** Does not block this process, which is also the hub. */
function start(root, args, env) {
  const child = spawn(executable, [...args, '--json'], { cwd: root, env: { ...process.env, ...env } })
  return { child, ended: text(child.stdout).then((printed) => printed && JSON.parse(printed)) }
}

function enabled(t, place = world(t)) {
  place.talk('a', ['the walrus is in the harbour', 'then we moor elsewhere'])
  place.talk('b', ['the lighthouse needs a new lamp'])
  place.ours(['init'])
  const folder = writeModel(path.join(place.base, '模型 folder'), tinyModel())
  const { json } = place.ours(['semantic', 'enable', '--model', folder, '--json'])
  assert.deepEqual([json.enabled, json.passages, json.pending, json.problem], [true, 2, 0, null], JSON.stringify(json))
  return { ...place, modelFolder: json.modelFolder, id: (name) => srelay.list(place.root).find((it) => it.sourceSessionId === name).sessionId }
}

const embedded = (root) => query(root, `SELECT source_session_id AS name FROM (SELECT session_id FROM srelay_passages UNION SELECT session_id FROM srelay_embedded)
  LEFT JOIN sessions ON id = session_id ORDER BY 1`).map(({ name }) => name)

async function until(condition) {
  for (const deadline = Date.now() + 60_000; !condition(); await sleep(20)) assert.ok(Date.now() < deadline, `never: ${condition}`)
}

test('it is off until enabled, and SessionRelay’s spellings work', (t) => {
  const { root, talk, ours, base } = world(t)
  talk('a', ['the walrus is in the harbour'])
  ours(['init'])
  assert.match(ours(['semantic']).stdout, /is off/)
  assert.deepEqual([srelay.search(root, 'walrus').notice, srelay.semanticStatus(root).enabled], [undefined, false])
  assert.match(srelay.search(root, 'walrus', { mode: 'semantic' }).notice, /srelay semantic enable/)
  assert.throws(() => srelay.search(root, 'walrus', { mode: 'fuzzy' }), { code: 'SRELAY_BAD_INPUT' })

  const config = fs.readFileSync(path.join(root, '.sessionrelay', 'config.json'), 'utf8')
  assert.equal(ours(['semantic', '--enable', '--model', writeModel(path.join(base, 'model'), tinyModel())]).status, 0)
  assert.equal(ours(['semantic', '--test', 'walrus', '--json']).json.semantic, true)
  assert.equal(ours(['semantic', '--status', '--json']).json.passages, 1)
  assert.equal(fs.readFileSync(path.join(root, '.sessionrelay', 'config.json'), 'utf8'), config)
  assert.equal(ours(['semantic', '--disable', '--json']).json.enabled, false)
  assert.deepEqual(query(root, `SELECT name FROM sqlite_schema WHERE sql LIKE '%srelay_passages%' OR sql LIKE '%srelay_embedded%'`), [])
})

test('a download that is refused, cut off or killed leaves it off, and resumes', async (t) => {
  const { root, ours, repository } = world(t)
  ours(['init'])
  const hub = await mockHub(t, tinyModel())
  const enable = (folder = root) => start(folder, ['semantic', 'enable'], { HF_ENDPOINT: hub.url })
  const refuse = (status) => (name, response) => name === 'tokenizer.json' && response.writeHead(status, { 'Content-Length': 0 }).end()

  hub.spoil = refuse(404)
  assert.match((await enable().ended).error.message, /does not exist or is not public/)
  hub.spoil = refuse(503)
  assert.match((await enable().ended).error.message, /tokenizer\.json could not be downloaded \(HTTP 503.*HF_ENDPOINT/)
  assert.match(hub.asked[0].url, /^\/ibm-granite\/[^/]+\/resolve\/main\/config\.json$/)

  // The connection drops after 1,000 bytes; the next one stalls after as many, and the user gives up.
  const stalled = new Promise((resolve) => {
    hub.spoil = (name, response, body) =>
      name === 'model.safetensors' && (response.write(body.subarray(0, 1000), () => (hub.asked.at(-1).from ? resolve() : response.socket.end())), true)
  })
  const { child } = enable()
  await stalled
  child.kill('SIGKILL')
  await once(child, 'exit')
  assert.equal(srelay.semanticStatus(root).enabled, false)

  Object.assign(hub, { asked: [], spoil: () => false })
  assert.equal((await enable().ended).problem, null)
  assert.deepEqual(hub.asked.map(({ name, from }) => [name, from > 900]), [['model.safetensors', true]])

  const other = srelay.init(repository('other')).root
  assert.equal((await enable(other).ended).enabled, true)
  assert.equal(hub.asked.length, 1)
})

test('a file that changed on the hub starts again, and one that is no model is not kept', async (t) => {
  const { root, ours } = world(t)
  ours(['init'])
  const hub = await mockHub(t, tinyModel())
  const enable = () => start(root, ['semantic', 'enable'], { HF_ENDPOINT: hub.url }).ended
  hub.spoil = (name, response, body) => name === 'model.safetensors' && (response.write(body.subarray(0, hub.asked.at(-1).from ? 0 : 1000), () => response.socket.end()), true)
  assert.equal((await enable()).error.code, 'SRELAY_SEMANTIC')
  Object.assign(hub, { etag: '"2"', spoil: () => false, files: { ...hub.files, 'model.safetensors': Buffer.from('<html>Sign in to the Wi-Fi</html>') } })
  assert.match((await enable()).error.message, /cannot be used: model\.safetensors/)
  assert.equal(hub.asked.at(-1).from, 0)
  hub.files = tinyModel()
  assert.equal((await enable()).enabled, true)
})

test('a folder that holds no usable model is refused, with the reason', (t) => {
  const { root, ours, base } = world(t)
  ours(['init'])
  const refusal = (model) => ours(['semantic', 'enable', '--model', model, '--json']).json.error.message
  assert.match(refusal(base), /has no config\.json/)
  assert.match(refusal('../no such folder'), /neither a folder nor/)
  assert.match(refusal(writeModel(path.join(base, 'model'), tinyModel({ type: 'llama' }))), /`llama` model/)
  assert.equal(srelay.semanticStatus(root).enabled, false)
})

test('without its engine, or with a damaged or missing model, keyword hits come with a notice', (t) => {
  const { root, ours, base, modelFolder } = enabled(t)
  const assertNotice = (cause, env) => {
    const options = { env: { ...process.env, ...env } }
    const { status, json } = ours(['search', 'walrus', '--json'], options)
    assert.deepEqual([status, json.semantic, json.hits.map((hit) => hit.sourceSessionId)], [0, false, ['a']])
    for (const told of [json.notice, ours(['search', 'walrus'], options).stderr, ours(['semantic'], options).stdout, ours(['doctor'], options).stdout]) assert.match(told, cause)
  }
  assertNotice(/does not start.*npx @srelay\/embed/, { SRELAY_EMBED: path.join(base, 'nothing') })
  fs.truncateSync(path.join(modelFolder, 'prepared.safetensors'), 1000)
  assertNotice(/damaged.*srelay semantic enable/)
  fs.rmSync(modelFolder, { recursive: true })
  assertNotice(/not on this machine/)
  assert.match(srelay.search(root, 'getWalrus').notice, /not on this machine/)
})

test('only what is new is embedded, by sync, by a search, or after a hook', async (t) => {
  const { root, ours, talk, id } = enabled(t)
  const rows = () => query(root, 'SELECT hex(vector) AS vector FROM srelay_passages WHERE number = 0 AND session_id = (SELECT id FROM sessions WHERE source_session_id = \'a\')')
  const long = (word) => `${word} `.repeat(70)
  talk('a', [long('seaweed')])
  ours(['sync'])
  // A mark that embedding it again would wipe.
  query(root, 'UPDATE srelay_passages SET vector = zeroblob(16)')
  const marked = rows()

  talk('a', [long('mussel')])
  srelay.sync(root)
  assert.equal(srelay.semanticStatus(root).pending, 1)
  assert.equal(srelay.search(root, 'any shellfish?').semantic, true)
  await until(() => srelay.semanticStatus(root).pending === 0)

  ours(['annotate', id('a'), '--tags', 'sea'])
  ours(['rebuild', '--force'])
  assert.equal((await srelay.embedAsync(root)).pending, 0)
  assert.deepEqual(rows(), marked)

  talk('c', ['a gull took the chart'])
  ours(['hook', 'agent-stop', '--host', 'claude-code'], { input: JSON.stringify({ cwd: root, session_id: 'c' }) })
  await until(() => embedded(root).includes('c'))
  await srelay.embedAsync(root)
})

test('embedding that is killed goes on from where it was', async (t) => {
  const { root, ours, talk } = enabled(t)
  talk('long', Array.from({ length: 6000 }, (_, n) => `plank ${n} ${'of the hull '.repeat(30)}`))
  srelay.sync(root)
  const { child } = start(root, ['semantic', 'index'])
  await until(() => srelay.semanticStatus(root).passages > 2)
  child.kill('SIGKILL')
  assert.deepEqual(ours(['semantic', 'index', '--json']).json.passages, 6002)
  assert.deepEqual(query(root, 'SELECT max(length(signs)) AS bytes FROM srelay_embedded'), [{ bytes: 8 * 6000 }])
})

test('an engine that hangs is given up on, and keyword hits come with a notice', { skip: process.platform === 'win32' && 'needs a shell script' }, (t) => {
  const { ours, base } = enabled(t)
  const engine = path.join(base, 'hanging')
  fs.writeFileSync(engine, '#!/bin/sh\nexec sleep 600\n', { mode: 0o755 })
  const { json } = ours(['search', 'walrus', '--json'], { env: { ...process.env, SRELAY_EMBED: engine } })
  assert.deepEqual([json.semantic, json.hits.length], [false, 1])
  assert.match(json.notice, /no answer in 20 s/)
})

test('another model replaces the vectors', (t) => {
  const { root, ours, base } = enabled(t)
  const before = query(root, 'SELECT hex(vector) FROM srelay_passages')
  assert.equal(ours(['semantic', 'enable', '--model', writeModel(path.join(base, 'other'), tinyModel({ seed: 2 })), '--json']).json.passages, 2)
  assert.notDeepEqual(query(root, 'SELECT hex(vector) FROM srelay_passages'), before)
})

for (const side of ['ours', 'theirs']) {
  for (const [name, args] of Object.entries({ forget: (id) => ['forget', id, '--yes'], archive: (id) => ['archive', '--sessions', id] })) {
    test(`${name} (${side}) removes a conversation’s vectors`, (t) => {
      const place = enabled(t, plainWorld(t))
      const [{ vector }] = query(place.root, `SELECT hex(vector) AS vector FROM srelay_passages WHERE session_id = '${place.id('a')}'`)
      place[side](['confirm', place.id('a')])
      const { status, stderr } = place[side](args(place.id('a')))
      assert.equal(status, 0, stderr)
      assert.deepEqual(embedded(place.root), ['b'])
      const bytes = fs.readFileSync(path.join(place.root, '.sessionrelay', 'relay.sqlite'))
      assert.ok(side === 'theirs' || !bytes.includes(Buffer.from(vector, 'hex')))
    })
  }
}

test('a secret is never embedded, and a message that is mended loses its vectors', (t) => {
  const { root, ours, id } = enabled(t)
  const say = (token) => {
    query(root, `UPDATE messages SET content = 'the key is ghp_${token.repeat(12)}' WHERE session_id = '${id('b')}'`)
    assert.deepEqual(embedded(root), ['a'])
    ours(['semantic', 'index'])
    return query(root, 'SELECT digest % 1000000000, hex(vector) FROM srelay_passages')
  }
  assert.deepEqual(say('aB3'), say('Zk9'))
})

test('SessionRelay goes on writing, and after its rebuild the vectors are made again', (t) => {
  const { root, talk, ours, theirs } = enabled(t, plainWorld(t))
  talk('c', ['a gull took the chart'])
  assert.equal(theirs(['sync']).status, 0)
  assert.equal(ours(['semantic', 'index', '--json']).json.passages, 3)
  srelay.close()
  assert.equal(theirs(['rebuild', '--force']).status, 0)
  assert.equal(ours(['semantic', 'index', '--json']).json.passages, 3)
  assert.deepEqual(embedded(root), ['a', 'b', 'c'])
})
