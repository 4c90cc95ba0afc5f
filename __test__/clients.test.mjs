// The released Claude Code and Codex against the mock model. They are a large download, so this runs only on request.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'

import { buryDecision } from './support/buried-decision.mjs'
import { textOf } from './support/mock-model.mjs'
import { runClaudeCode, runCodex, trustCodexHooks } from './support/real-hosts.mjs'
import { executable, srelay, world } from './support/world.mjs'

const skip = !process.env.SRELAY_TEST_CLIENTS && 'set SRELAY_TEST_CLIENTS=1 to install and run the released clients'

test('a decision crosses from Claude Code to Codex and back', { skip }, async (t) => {
  const { base, home, root, talk } = world(t)
  const awkward = path.join(base, "我的 $tools (it's)", path.basename(executable))
  fs.cpSync(executable, awkward)
  const ours = (...args) => spawnSync(awkward, args, { cwd: root, encoding: 'utf8' })
  const say = async (run, prompt, more) => (await run({ home, cwd: root, prompt, ...more })).requests
  buryDecision({ root, talk })
  for (const host of ['claude-code', 'codex']) assert.equal(ours('install', host).status, 0)

  await say(runClaudeCode, 'We decided to use PostgreSQL for the orders table.')
  assert.match(srelay.brief(root), /PostgreSQL/)

  assert.doesNotMatch(textOf(await say(runCodex, 'hello')), /PostgreSQL/, 'untrusted hooks are skipped')
  assert.match(ours('doctor').stdout, /FAULT codex .*trust/)
  await trustCodexHooks({ home, cwd: root })
  const inCodex = await say(runCodex, '我们决定用 Redis 做缓存。')
  assert.match(textOf(inCodex), /PostgreSQL/)
  assert.match(srelay.brief(root), /Redis/)
  assert.match(ours('doctor').stdout, /No fault found/)

  for (const run of [runClaudeCode, runCodex]) {
    const [request] = await say(run, 'why do the Stripe refund webhooks fail?')
    assert.match(textOf(request), /Redis[^]*Stripe for refund webhooks/, run.name)
  }
  const search = { tool: 'mcp__srelay__search_sessions', args: { query: 'module7' } }
  const searched = await say(runClaudeCode, 'search', { replies: [search], flags: ['--allowedTools', search.tool] })
  assert.match(textOf(searched.at(-1).messages.slice(-2)), /library7/, 'the MCP server answers')

  const stored = srelay.list(root, { limit: 99 }).flatMap(({ sessionId }) => srelay.show(root, sessionId).messages)
  assert.doesNotMatch(textOf(stored), /\[srelay\]/, 'the brief is not captured')
})
