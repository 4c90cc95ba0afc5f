import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'

import { plainWorld, srelay } from './support/world.mjs'

/** A project in which conversation `one` has edited a file. */
function atWork(t) {
  const w = plainWorld(t)
  srelay.init(w.root)
  fs.writeFileSync(path.join(w.root, 'cart.ts'), 'one\ntwo')
  const edit = { type: 'tool_use', id: 'call-1', name: 'Edit', input: { file_path: path.join(w.root, 'cart.ts') } }
  w.append(w.talk('one', ['Fix the cart']), [w.record('assistant', [edit])])
  return { ...w, call: (name, args) => srelay.callTool(name, args, { cwd: w.root, scope: 'one' }) }
}

/** The fields that index.d.ts declares for an interface, with `?` after the optional ones. */
function declared(name) {
  const types = fs.readFileSync(new URL('../index.d.ts', import.meta.url), 'utf8')
  return types.match(new RegExp(`interface ${name} \\{(.*?)\\n\\}`, 's'))[1].match(/(?<=^ {2})\w+\??(?=:)/gm)
}

test('the API deposits, pulls and orients as the executable does, in the declared shapes', (t) => {
  const { root, ours } = atWork(t)
  assert.equal(srelay.pull(root, { latest: true }), null)
  const input = { title: 'Cart', decisions: ['Totals are in cents'], openQuestions: ['Coupons?'], handoffNote: 'Test refunds' }
  const { package_id: id } = srelay.deposit(root, { ...input, contextSnapshot: srelay.context(root) })
  fs.rmSync(path.join(root, 'cart.ts'))
  const pulled = srelay.pull(root, { id })
  assert.deepEqual(pulled.drift, { changed: [], gone: ['cart.ts'] })
  assert.deepEqual([srelay.pull(root), ours(['pull']).json], [[pulled], [pulled]])
  assert.equal(srelay.search(root, 'refunds').hits[0].packageId, id)
  assert.match(srelay.brief(root), /^.*\nHandoff: .*Test refunds\nIts files: cart\.ts\n/)
  assert.match(srelay.orientText(root), /Gone since: cart\.ts/)
  assert.match(srelay.contextPage('Cart', pulled.context_snapshot), /<code>cart\.ts/)
  assert.throws(() => srelay.deposit(root, { title: 'x', contextSnapshot: {} }), { code: 'SRELAY_BAD_INPUT', message: /session_shape/ })

  const Fact = srelay.assertFact(root, 'cart', 'currency', 'EUR', id)
  const Orientation = srelay.orient(root)
  const { context_snapshot: ContextSnapshot } = pulled
  const [{ days: [OrientationDay], latest_handoff: Desk }, [FoundPackage]] = [Orientation, srelay.pull(root, { query: 'cents' })]
  const values = { Package: pulled, ContextSnapshot, Fact, Orientation, OrientationDay, Desk, FoundPackage }
  for (const [name, value] of Object.entries({ ...values, PreservedPackage: OrientationDay.preserved[0], SnapshotFile: ContextSnapshot.files[0] })) {
    const expected = declared(name).filter((field) => !field.endsWith('?') || field.slice(0, -1) in value)
    assert.deepEqual(Object.keys(value), expected.map((field) => field.replace('?', '')), name)
  }
  assert.deepEqual([srelay.facts(root), srelay.invalidateFact(root, 'cart', 'currency'), srelay.facts(root)], [[Fact], 1, []])
})

test('an agent is told how to correct a deposit, and reads it back through every tool', (t) => {
  const { call } = atWork(t)
  for (const mistake of [{ context_snapshot: '{}' }, { description: '<context_snapshot>…</context_snapshot>' }]) {
    const { ok, error } = call('relay_deposit', { title: 'Cart', ...mistake })
    assert.deepEqual([ok, JSON.parse(error).error], [false, 'invalid_context_snapshot'])
  }
  assert.match(call('relay_deposit', { title: 'Cart', project_id: 'blog' }).error, /this project is `shop`/)
  const args = { title: 'Cart', auto: true, handoff_note: 'Test refunds', status: 'pending_review', project_id: 'shop' }
  const { package_id, context_snapshot, created_by } = call('relay_deposit', args).payload
  assert.deepEqual([context_snapshot.files[0].path, created_by.session_id], ['cart.ts', 'one'])

  const pulls = [{}, { mode: 'specific', package_id }, { mode: 'relevant', query: 'refunds' }].map((it) => ['relay_pull_context', it])
  const others = ['relay_session_start', 'relay_session_orient', 'relay_status', 'relay_orchestrate'].map((name) => [name, {}])
  for (const [name, given] of [...pulls, ...others]) assert.ok(JSON.stringify(call(name, given).payload).includes(package_id), name)
  assert.equal(call('relay_status').payload.pending_review, 1)

  const fact = { subject: 'cart', relation: 'currency' }
  call('relay_assert_fact', { ...fact, object: 'EUR' })
  assert.equal(call('relay_query_facts', fact).payload[0].object, 'EUR')
  assert.deepEqual(call('relay_invalidate_fact', fact).payload, { invalidated: 1 })
})

test('SessionRelay finds a package, and its rebuild loses none', (t) => {
  const { root, theirs } = atWork(t)
  const before = srelay.deposit(root, { title: 'Cart', handoffNote: 'Test refunds', auto: true })
  srelay.close()
  assert.equal(theirs(['search', 'refunds', '--json']).json.hits.length, 1)
  assert.equal(theirs(['rebuild', '--force']).status, 0)
  srelay.sync(root)
  assert.equal(srelay.pull(root, { latest: true }).content_hash, before.content_hash)
  assert.equal(srelay.orient(root).recent_package_count, 1)
})
