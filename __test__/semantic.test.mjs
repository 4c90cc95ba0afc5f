// Search by meaning, with the real model.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import path from 'node:path'
import { test } from 'node:test'

import { lendModel } from '../scripts/model.mjs'
import { engine } from '../scripts/programs.mjs'
import { withServer } from './support/mcp.mjs'
import { srelay, world } from './support/world.mjs'

const SLOW_LOGIN = 'Signing in takes eight seconds, because every attempt hashes the password twice.'
const CONVERSATIONS = {
  auth: ['Authentication is really slow for everyone since Monday.', SLOW_LOGIN],
  chart: ['The chart library draws its legend over the axis.', 'I moved the legend in renderLegend.'],
  tooltip: ['The chart has no tooltip.', 'I added renderTooltip.'],
  invoice: ['发票金额算错了，税率用成了去年的。', '已经改成从配置里读税率。'],
  backup: ['How do we restore last night’s database dump?', 'Run the restore script against the replica.'],
}

function project(t, conversations = CONVERSATIONS) {
  const place = world(t)
  for (const [id, turns] of Object.entries(conversations)) place.talk(id, turns)
  place.ours(['init'])
  const { json } = place.ours(['semantic', 'enable', '--model', lendModel(place.home), '--json'])
  assert.equal(json.pending, 0, JSON.stringify(json))
  return { ...place, ...json, found: (text, options) => srelay.search(place.root, text, options).hits.map((hit) => hit.sourceSessionId) }
}

test('the engine’s vectors are those of the model in full precision', (t) => {
  const { model, modelFolder } = project(t, {})
  const texts = ['登录很卡', SLOW_LOGIN, `${'The chart library draws its legend over the axis. '.repeat(12)}把图例移到右边就好了。`]
  const output = execFileSync(engine, ['serve', path.join(modelFolder, 'prepared.safetensors')], { input: `${JSON.stringify(texts)}\n` })
  const values = new Float32Array(Uint8Array.from(output.subarray(output.indexOf('\n') + 1)).buffer)
  const cosine = (a, b) => values.subarray(384 * a, 384 * (a + 1)).reduce((sum, value, n) => sum + value * values[384 * b + n], 0)
  // From a float32 implementation in NumPy with Hugging Face's tokenizer, less the same centre.
  const expected = model.includes('granite') ? [1, 0.508, -0.026, -0.096] : [1, 0.411, 0.063, 0.176]
  const actual = [cosine(0, 0), cosine(0, 1), cosine(0, 2), cosine(1, 2)]
  assert.ok(actual.every((value, n) => Math.abs(value - expected[n]) < 0.03), String(actual))
})

test('a paraphrase, or the other language, finds a conversation through every face', async (t) => {
  const { root, ours, found } = project(t)
  assert.deepEqual(found('登录很卡', { mode: 'keyword' }), [])
  const { hits: [hit], semantic, notice } = srelay.search(root, '登录很卡')
  assert.deepEqual([hit.sourceSessionId, hit.viaSemantic, hit.snippet, semantic, notice], ['auth', true, SLOW_LOGIN, true, undefined])
  assert.equal(srelay.show(root, hit.sessionId).messages.find(({ seq }) => seq === hit.seq).content, SLOW_LOGIN)
  assert.equal(found('wrong VAT on a bill')[0], 'invoice')
  assert.equal(found('recovering lost data')[0], 'backup')

  assert.match(ours(['search', '登录很卡']).stdout, /by meaning Signing in/)
  assert.equal(ours(['search', '登录很卡', '--mode', 'keyword', '--json']).json.count, 0)
  await withServer({ cwd: root }, async (call) => {
    const { hits } = await call('search_sessions', { query: '登录很卡' })
    assert.deepEqual([hits[0].sessionId, hits[0].viaSemantic], [hit.sessionId, true])
  })
})

test('a passage is found deep inside a long conversation, and inside a long message', (t) => {
  const filler = (n) => `Step ${n}: I renamed the stylesheet, sorted its rules and checked the margins of the footer again. `.repeat(3)
  const buried = `${filler(0).repeat(2)}\n\n${`Authentication is really slow for everyone. ${SLOW_LOGIN} `.repeat(3)}`
  const { root } = project(t, { chart: CONVERSATIONS.chart, long: Array.from({ length: 20 }, (_, n) => (n === 15 ? buried : filler(n))) })
  const [hit] = srelay.search(root, '登录很卡').hits
  assert.equal(hit.sourceSessionId, 'long')
  assert.match(hit.snippet, /^….*Authentication is really slow/)
})

test('names, phrases and filters mean what they did, and what is unrelated stays out', (t) => {
  const { root, found, model } = project(t)
  assert.deepEqual([found('renderLegend'), found('"database dump"'), found('"slow login"'), found('9f3c2ab17e'), found('')], [['chart'], ['backup'], [], [], []])
  assert.equal(found('replica')[0], 'backup')
  assert.deepEqual([found('登录很卡', { source: 'codex' }), found('登录很卡', { limit: 0 })], [[], []])
  // The threshold is set for the default model.
  assert.ok(found('a recipe for plum jam').length <= (model.includes('granite') ? 0 : 1))
  for (const text of ['\0</s><|return|>', '😀'.repeat(5000), 'why? '.repeat(3000), '\ud800 half']) assert.equal(srelay.search(root, text).notice, undefined)
})

test('a note is found by meaning as soon as it is written, and not once it is forgotten', (t) => {
  const { root, ours } = project(t)
  srelay.record(root, 'We never deploy on the day before a public holiday.')
  const [hit] = srelay.search(root, '节假日前不发版').hits
  assert.match(hit.snippet, /public holiday/)
  ours(['forget', hit.sessionId, '--yes'])
  assert.ok(srelay.search(root, '节假日前不发版').hits.every(({ sessionId }) => sessionId !== hit.sessionId))
})
