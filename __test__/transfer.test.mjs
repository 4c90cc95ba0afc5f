// Packages between us and the real SessionRelay, and what an agent's tools may do with them.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'

import { plainWorld, srelay } from './support/world.mjs'

const KEY = 'sk-proj-abcdefghijklmnopqrstuvwxyz012345'
const TURNS = ['我们决定采用 PostgreSQL 做主库。见 src/db/pool.rs', `好的 password=hunter22x OPENAI_API_KEY=${KEY}`, '缓存要不要用 Redis 还没定？']

function twoProjects(t) {
  const world = plainWorld(t)
  const other = world.repository('other')
  world.talk('one', TURNS)
  return { ...world, other, file: path.join(world.root, 'shop-handoff.hop'), there: (args) => world.theirs(args, { cwd: other }) }
}

function exportedByThem(t) {
  const world = twoProjects(t)
  world.theirs(['init', '--yes', '--sources', 'claude-code'])
  const [{ id }] = world.theirs(['list', '--json']).json.sessions
  world.theirs(['confirm', id])
  assert.equal(world.theirs(['export']).status, 0)
  return { ...world, id }
}

test("SessionRelay's package arrives whole, once, and without the secret that it left in", (t) => {
  const { root, other, file, id, there } = exportedByThem(t)
  srelay.init(other)
  assert.deepEqual(srelay.importHandoff(other, file).sessionIds, [id])
  assert.equal(srelay.importHandoff(other, file, { quarantine: true }).skipped, 1)
  assert.equal(srelay.unresolved(other).length, 1)
  assert.equal(srelay.list(other, { file: 'src/db/pool.rs' }).length, 1)
  assert.ok(!fs.readFileSync(path.join(other, '.sessionrelay', 'relay.sqlite')).includes(KEY))
  assert.equal(there(['search', 'postgresql', '--json']).json.hits[0].sessionId, id)
  assert.equal(srelay.brief(other), '')
  assert.deepEqual([srelay.withheld(other).unreleased, srelay.release(other, id).released, srelay.withheld(other)], [1, 1, null])
  assert.match(srelay.brief(other), /PostgreSQL/)

  assert.equal(srelay.importHandoff(root, file).skipped, 1)
  srelay.sync(root)
  assert.equal(srelay.importHandoff(root, file).skipped, 1)
})

test('SessionRelay imports our package, and each knows what the other imported', (t) => {
  const { root, other, repository, theirs, there } = twoProjects(t)
  srelay.init(root)
  srelay.sync(root)
  srelay.record(root, 'No ORM', { kind: 'negative', pinned: true })
  const { file, sessionCount, messageCount } = srelay.exportHandoff(root)
  assert.deepEqual([sessionCount, messageCount, srelay.team(root).transfers[0].file], [2, 4, file])
  there(['init', '--yes'])
  assert.equal(there(['import', file]).status, 0)
  assert.equal(there(['decisions', '--json']).json.count, 2)
  assert.equal(there(['search', 'postgresql', '--json']).json.count, 1)
  assert.equal(srelay.importHandoff(other, file).imported, 0)
  assert.deepEqual([srelay.list(other).length, srelay.unresolved(other).length, srelay.brief(other)], [2, 1, ''])

  const third = repository('third')
  srelay.init(third)
  srelay.importHandoff(third, file)
  theirs(['import', file], { cwd: third })
  assert.equal(theirs(['list', '--json'], { cwd: third }).json.count, 2)
})

test("we release what SessionRelay quarantined, and it can use a library that holds ours", (t) => {
  const { other, file, id, there, repository, theirs } = exportedByThem(t)
  there(['init', '--yes'])
  there(['import', file, '--quarantine'])
  assert.deepEqual([srelay.withheld(other).quarantined, srelay.search(other, 'PostgreSQL').hits.length], [1, 0])
  assert.equal(srelay.importHandoff(other, file).skipped, 1)
  assert.equal(srelay.releaseAll(other).released, 1)
  assert.equal(srelay.show(other, id).messages.length, 3)
  assert.ok(!fs.readdirSync(path.join(other, '.sessionrelay'), { recursive: true }).some((name) => name.endsWith(`${id}.json`)))

  const cwd = repository('third')
  srelay.init(cwd)
  srelay.importHandoff(cwd, file, { quarantine: true })
  assert.equal(theirs(['sync'], { cwd }).status, 0)
  assert.deepEqual(['list', 'decisions'].map((command) => theirs([command, '--json'], { cwd }).json.count), [1, 0])
  assert.equal(theirs(['search', 'postgresql', '--json'], { cwd }).json.count, 0)
})

test("an agent can make a package searchable but not told, and cannot touch the person's files", (t) => {
  const { root, other, base, file } = twoProjects(t)
  for (const project of [root, other]) srelay.init(project)
  srelay.sync(root)
  const call = (cwd, name, args) => srelay.callTool(name, args, { cwd, host: 'mcp' })
  const result = (...args) => call(...args).payload
  assert.equal(result(root, 'export_handoff', {}).file, file)
  assert.equal(path.basename(result(root, 'export_handoff', {}).file), 'shop-handoff-2.hop')
  fs.writeFileSync(path.join(root, 'README.md'), 'mine')
  for (const output of ['README.md', '../out.md', path.join(base, 'out.md'), '.claude/rule.md', 'CLAUDE.md', 'run.sh']) {
    assert.equal(call(root, 'export_handoff', { output, format: 'markdown' }).ok, false, output)
  }
  assert.equal(fs.readFileSync(path.join(root, 'README.md'), 'utf8'), 'mine')

  assert.match(result(root, 'import_handoff', { path: 'README.md' }).reason, /only a file that ends in .hop/)
  fs.writeFileSync(path.join(root, 'bad.hop'), 'mine')
  assert.equal(result(root, 'import_handoff', { path: 'bad.hop' }).rejected, true)
  const { quarantined, sessionIds } = result(other, 'import_handoff', { path: file })
  assert.deepEqual([quarantined, srelay.search(other, 'PostgreSQL').hits.length], [1, 0])
  assert.equal(result(other, 'release_quarantine', { session_id_prefix: sessionIds[0].slice(0, 6) }).released, 1)
  assert.deepEqual([srelay.search(other, 'PostgreSQL').hits.length, srelay.brief(other)], [1, ''])
})
