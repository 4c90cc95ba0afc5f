// Transcripts written by the real clients, moved to a project on this machine.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'

import { shared } from '../scripts/programs.mjs'
import { node22, plainWorld, srelay } from './support/world.mjs'

const samples = path.join(shared, 'samples')
const skip = !fs.existsSync(samples) && `${samples} is not there`
const CWDS = /\/srv\/demo\/(my_app\.v2 项目|a😀b|shop|我的 商店)|\/home\/user\/project|-experiments\/worktrees|\/src\/deep-manifest|\/src\/experiments\/claude_p/g

/** Node reads one zstd frame at a time, and only from version 22. */
function unzstd(file) {
  const script = `let rest = fs.readFileSync(process.argv[1])
    while (rest.length) { const { buffer, engine } = zlib.zstdDecompressSync(rest, { info: true }); process.stdout.write(buffer); rest = rest.subarray(engine.bytesWritten) }`
  return execFileSync(node22, ['-e', script, file], { encoding: 'utf8' })
}

function place(t, sample, clientHome) {
  const world = plainWorld(t)
  for (const name of fs.readdirSync(path.join(samples, sample), { recursive: true }).filter((name) => /^(projects|sessions).*\.jsonl(\.zstd)?$/.test(name))) {
    const from = path.join(samples, sample, name)
    const to = path.join(world.home, clientHome, name.replace(/\.zstd$/, ''))
    fs.mkdirSync(path.dirname(to), { recursive: true })
    fs.writeFileSync(to, (name.endsWith('.zstd') ? unzstd(from) : fs.readFileSync(from, 'utf8')).replace(CWDS, JSON.stringify(world.root).slice(1, -1)))
  }
  return world
}

/** For each conversation, the end of its id and how many messages the person and the agent have in it. */
function captured(root) {
  const { badLines, warnings } = srelay.sync(srelay.init(root).root)
  assert.deepEqual([badLines, warnings], [0, []])
  return Object.fromEntries(srelay.list(root).map(({ sessionId, sourceSessionId }) => {
    const { messages } = srelay.show(root, sessionId)
    const typed = messages.filter(({ role }) => role === 'user')
    for (const { content } of typed) assert.doesNotMatch(content, /^<|^# AGENTS|^\[Request|BRIEF-|^This session is being/)
    return [sourceSessionId.slice(-4), [typed.length, messages.length - typed.length]]
  }))
}

const CODEX_0_177 = { d9da: [1, 1], '3bf6': [4, 5], b31b: [0, 1], 5428: [1, 1] }

for (const [sample, clientHome, expected] of [
  ['dsh', '.dsh', { 2358: [3, 4], 8224: [2, 3], f1b8: [0, 1] }],
  ['codex-0.177', '.codex', CODEX_0_177],
  ['codex-0.130', '.codex', { '8d18': [3, 4] }],
  // It names no folder, so it is nobody's.
  ['codex-0.20', '.codex', {}],
  ['claude-code-2.1.358', '.claude', { 1111: [3, 5], dc6c: [1, 1], bbd7: [0, 1], d659: [1, 1] }],
]) {
  test(`${sample} is read correctly`, { skip }, (t) => {
    assert.deepEqual(captured(place(t, sample, clientHome).root), expected)
  })
}

test('claude-code-real is read correctly', { skip }, (t) => {
  const counts = captured(place(t, 'claude-code-real', '.claude').root)
  const typed = Object.entries(counts).map(([id, [person]]) => [id, person]).filter(([, person]) => person > 0)
  // The longest has seven prompts, two answers to questions and two approvals of a plan.
  assert.deepEqual(Object.fromEntries(typed), { 2004: 11, '06b8': 7, fcd1: 2, '030e': 1, '6f20': 1, '737a': 1, c3e5: 1 })
  assert.equal(Object.keys(counts).length - typed.length, 8, 'subagents')
})

test('Codex ends up the same when SessionRelay read it first', { skip }, (t) => {
  const { root, theirs } = place(t, 'codex-0.177', '.codex')
  theirs(['init', '--yes', '--sources', 'codex'])
  assert.equal(srelay.list(root).length, 3)
  assert.deepEqual(captured(root), CODEX_0_177)
})
