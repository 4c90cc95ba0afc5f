// The plugin on DSH's real services.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { setTimeout } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'

import * as plugin from '../integrations/dsh/index.js'
import { buryDecision } from './support/buried-decision.mjs'
import { dshServices } from './support/dsh-services.mjs'
import { srelay, world } from './support/world.mjs'

async function setUp(t, module = async () => plugin) {
  t.after(() => dsh.stop())
  const machine = world(t)
  const dsh = await dshServices(await module(machine))
  return { ...machine, dsh, agent: dsh.agent('session-a', machine.root) }
}

/** A second project, which has decided on Redis. */
function otherProject({ repository }) {
  const { root } = srelay.init(repository('other'))
  srelay.record(root, 'Use Redis for the cache')
  return root
}

const answering = (dsh, answer) =>
  dsh.ctx.userQuestions.registerProvider({
    ask: async ({ questions: [question] }) => ({ answers: [{ id: question.id, ...answer(question) }] }),
  })
const accept = ({ options }) => ({ selected: [options[0].label] })

test('opening a folder sets it up, and each agent is told its own project', async (t) => {
  const machine = await setUp(t)
  const { dsh, agent, talk, root, home } = machine
  talk('earlier', ['We decided to use PostgreSQL for the orders table.'])
  const elsewhere = dsh.agent('session-b', otherProject(machine))
  const [here, there] = await Promise.all([dsh.step(agent), dsh.step(elsewhere)])
  assert.ok(here.context.endsWith(srelay.brief(root)))
  assert.match(here.context, /PostgreSQL/)
  assert.doesNotMatch(here.context, /Redis/)
  assert.match(there.context, /Redis/)

  const temp = path.join(home, 'tmp')
  assert.match((await dsh.step(dsh.agent('session-c', temp))).context, /in the temp folder/)
  assert.equal(srelay.resolveProject({ cwd: temp }).status, 'excluded')
  assert.match((await dsh.step(undefined)).context, /the project is unknown/)
})

test('stored braces arrive as typed, and a changed brief leaves the system prompt alone', async (t) => {
  const { dsh, agent, root } = await setUp(t)
  const before = await dsh.step(agent)
  const text = 'Use style={{a:1}} in {{cwd}} and ${{ secrets.A }}, never {{srelay_brief}}'
  srelay.record(root, text)
  const after = await dsh.step(agent)
  assert.ok(after.context.includes(text))
  assert.equal(after.system, before.system)
  assert.deepEqual(await dsh.step(agent), after)
})

test('a finished turn is flushed and then captured', async (t) => {
  const { dsh, agent, talk, root } = await setUp(t)
  await dsh.step(agent)
  const flush = () => setTimeout(20).then(() => talk('late', ['We decided to use Vite for the build.']))
  dsh.ctx.provide('sessions', { flush })
  dsh.ctx.emit('session/event', agent.session, { type: 'turn/end' })
  await dsh.stop()
  assert.match(srelay.brief(root), /Vite/)
})

test('an old decision is recalled for what a person typed', async (t) => {
  const { dsh, agent, talk, root } = await setUp(t)
  buryDecision({ root, talk })
  const after = async (kind) => {
    const content = [{ type: 'text', text: 'why do the Stripe refund webhooks fail?' }]
    dsh.ctx.emit('agent/inbox/claimed', { agent, message: { source: { kind }, content } })
    return (await dsh.step(agent)).context
  }
  assert.doesNotMatch(await after('plugin'), /Stripe/)
  const told = await after('user')
  assert.match(told, /Stripe for refund webhooks/)
  assert.equal(await after('user'), told)
})

test('a conversation that changes folder, as from DSH 0.2, changes project', async (t) => {
  const machine = await setUp(t)
  let folder = machine.root
  machine.dsh.ctx.provide('workingDirectory', { get: () => folder })
  assert.doesNotMatch((await machine.dsh.step(machine.agent)).context, /Redis/)
  folder = otherProject(machine)
  assert.match((await machine.dsh.step(machine.agent)).context, /Redis/)
})

test('the tools search, show and record in the agent’s project, and none deletes', async (t) => {
  const { dsh, agent, talk, root } = await setUp(t)
  talk('earlier', ['the flux capacitor overheats'])
  const names = (await dsh.step(agent)).tools.map((tool) => tool.name)
  for (const name of ['search', 'show', 'record', 'init', 'bind_project', 'confirm_bind_project', 'cancel_bind_project']) {
    assert.ok(names.includes(`srelay_${name}`), name)
  }
  assert.doesNotMatch(names.join(), /forget|delete|archive/)
  assert.match((await dsh.call(agent, 'srelay_search', { query: 'capacitor' })).text, /overheats/)
  assert.match((await dsh.call(agent, 'srelay_show', { sessionIdPrefix: srelay.list(root)[0].sessionId })).text, /overheats/)
  await dsh.call(agent, 'srelay_record', { summary: '缓存改用 Redis' })
  assert.match((await dsh.step(agent)).context, /缓存改用 Redis/)
  assert.match((await dsh.call(agent, 'srelay_search', {})).text, /^Error: .*query/)
})

test('a binding needs the person’s yes, and holds for one conversation and its subagents', async (t) => {
  const machine = await setUp(t)
  const { dsh, agent, root } = machine
  const other = otherProject(machine)
  const neighbour = dsh.agent('session-b', root)
  const subagent = dsh.agent('child', root, { origin: 'subagent', parentSession: agent.id })
  const isBound = async (who) => /Redis/.test((await dsh.step(who)).context)
  const confirm = async (who, args) => (await dsh.call(who, 'srelay_confirm_bind_project', args)).value.ok
  assert.equal(await isBound(agent), false)
  await dsh.call(agent, 'srelay_bind_project', { projectPath: other })

  assert.equal(await confirm(agent, { confirmed: true }), false, 'there is no dialog')
  for (const refusal of [({ options }) => ({ selected: [options[1].label] }), () => ({ selected: [], custom: 'yes' })]) {
    const stop = answering(dsh, refusal)
    assert.equal(await confirm(agent), false)
    stop()
  }
  let asked
  answering(dsh, (question) => accept((asked = question)))
  assert.equal(await confirm(neighbour), false, 'it has proposed nothing')
  assert.equal(await confirm(subagent), false, 'a subagent cannot ask')
  assert.equal(await isBound(agent), false)

  assert.equal(await confirm(agent), true)
  assert.ok(`${asked.question} ${asked.detail}`.includes(other))
  assert.deepEqual([await isBound(agent), await isBound(subagent), await isBound(neighbour)], [true, true, false])
  await dsh.call(agent, 'srelay_record', { summary: 'Keep sessions in Valkey' })
  assert.deepEqual([other, root].map((project) => /Valkey/.test(srelay.brief(project))), [true, false])
})

test('a damaged library fails no step, and the model is told why', async (t) => {
  const { dsh, agent, root } = await setUp(t)
  fs.mkdirSync(path.join(root, '.sessionrelay'))
  fs.writeFileSync(path.join(root, '.sessionrelay', 'relay.sqlite'), 'not a database '.repeat(20))
  assert.match((await dsh.step(agent)).context, /not working.*damaged/)
})

test('without its addon the plugin still loads, and says why memory is off', async (t) => {
  const printed = t.mock.method(console, 'error', () => {})
  const { dsh, agent } = await setUp(t, ({ base }) => {
    fs.cpSync(new URL('../integrations/dsh', import.meta.url), path.join(base, 'alone'), { recursive: true })
    return import(pathToFileURL(path.join(base, 'alone', 'index.js')).href)
  })
  assert.match((await dsh.step(agent)).context, /addon did not load: Cannot find module[^]*srelay install dsh/)
  assert.equal(printed.mock.callCount(), 1)
})
