// `srelay install dsh`, then the whole DSH, headless, against the mock model.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'

import { repository } from '../scripts/run.mjs'
import { buryDecision } from './support/buried-decision.mjs'
import { textOf } from './support/mock-model.mjs'
import { runDsh } from './support/real-hosts.mjs'
import { withLinks } from './support/system.mjs'
import { srelay, world } from './support/world.mjs'

function installed(t) {
  const machine = world(t)
  assert.equal(machine.ours(['install', 'dsh']).status, 0)
  return { ...machine, run: (prompt, replies) => runDsh({ home: machine.home, cwd: machine.root, prompt, replies }) }
}

test('a decision typed in one run is in the model request of the next', withLinks, async (t) => {
  const { run, root, ours } = installed(t)
  const first = await run('We decided to use style={{a:1}} for inline styles. 我们决定用 PostgreSQL 存订单。')
  assert.equal(first.stderr, '')
  assert.match(srelay.brief(root), /PostgreSQL/, 'captured before DSH exited')

  const { requests } = await run('hello', [{ tool: 'srelay_record', args: { summary: 'Deploy on Fridays only' } }])
  const [before, after] = requests.map((request) => request.messages)
  assert.match(textOf(before), /style=\{\{a:1\}\}/)
  assert.match(textOf(before), /PostgreSQL/)
  assert.deepEqual(after.slice(0, before.length), before, 'the cached prefix is intact')
  assert.match(textOf(after.at(-1)), /\[srelay\][^]*Deploy on Fridays only/)

  const stored = srelay.list(root).flatMap(({ sessionId }) => srelay.show(root, sessionId).messages)
  assert.doesNotMatch(textOf(stored), /\[srelay\]/, 'the brief is not captured')
  assert.equal(ours(['doctor', '--host', 'dsh']).status, 0)
})

test('recall reaches the first request, and a headless model cannot bind alone', withLinks, async (t) => {
  const { run, root, talk, repository: makeRepository } = installed(t)
  buryDecision({ root, talk })
  const other = srelay.init(makeRepository('other')).root
  srelay.record(other, 'Use Redis for the cache')
  const { requests } = await run('why do the Stripe refund webhooks fail?', [
    { tool: 'srelay_bind_project', args: { projectPath: other } },
    { tool: 'srelay_confirm_bind_project', args: {} },
  ])
  assert.match(textOf(requests[0]), /Stripe for refund webhooks/)
  assert.match(textOf(requests[2].messages), /could not be asked/)
  assert.doesNotMatch(textOf(requests), /Redis/)
})

test('DSH starts after pnpm has run in the profile, with a broken addon, and after uninstall', withLinks, async (t) => {
  const { run, home, ours } = installed(t)
  const pnpm = path.join(repository, 'node_modules', 'pnpm', 'bin', 'pnpm.cjs')
  const env = { ...process.env, npm_config_update_notifier: 'false' }
  execFileSync(process.execPath, [pnpm, 'install', '--offline'], { cwd: path.join(home, '.dsh/profiles/headless'), env })
  assert.match(textOf((await run('hello')).requests), /\[srelay\] Memory is on/)

  fs.writeFileSync(path.join(home, '.dsh/srelay/node_modules/@srelay/native/srelay.node'), 'truncated')
  const broken = await run('hello')
  assert.match(broken.stderr, /project memory is off/)
  assert.match(textOf(broken.requests), /srelay install dsh/)
  assert.match(ours(['doctor']).stdout, /FAULT dsh .*cannot load the plugin/)

  ours(['uninstall', 'dsh'])
  assert.doesNotMatch(textOf((await run('hello')).requests), /\[srelay\]|srelay_search/)
})
