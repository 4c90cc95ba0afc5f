// Review from JavaScript, beside the real Agent-Session-Relay, and in the real hosts.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'

import { python, relay, repositoryWith } from '../bench/support/review-peer.mjs'
import * as plugin from '../integrations/dsh/index.js'
import { dshServices } from './support/dsh-services.mjs'
import { textOf } from './support/mock-model.mjs'
import { runClaudeCode, runCodex, runDsh, trustCodexHooks } from './support/real-hosts.mjs'
import { withLinks } from './support/system.mjs'
import { srelay, world } from './support/world.mjs'

const withoutPython = !python && 'Agent-Session-Relay needs python3 with pip, on Linux or macOS'
const withoutClients = !process.env.SRELAY_TEST_CLIENTS && 'set SRELAY_TEST_CLIENTS=1 to install and run the released clients'

function desk(machine, name = '评审 desk') {
  const cwd = path.join(machine.base, name)
  const git = repositoryWith(cwd, { a: '1\n', b: '1\n' })
  return { cwd, git, write: (file, content) => fs.writeFileSync(path.join(cwd, file), content) }
}

test('a review runs from start to finish in JavaScript', async (t) => {
  const { cwd, git, write } = desk(world(t))
  const conversation = { host: 'mine', cwd, scope: 'one' }
  const gitCall = { name: 'bash', input: { command: 'git add .' } }
  assert.deepEqual(srelay.reviewHook('pre-tool-use', conversation, gitCall), {})
  assert.throws(() => srelay.reviewFinish(cwd), { code: 'SRELAY_REFUSED', message: /No active Relay session/ })
  assert.deepEqual(srelay.installKiro({ project: cwd }).map((file) => path.basename(file)), ['agent-session-relay.json'])
  git('add', '-A')
  git('commit', '-qm', 'Hooks')
  srelay.init(cwd)

  const { id } = srelay.reviewStart(cwd, { message: 'Draft' })
  assert.match((await srelay.reviewHookAsync('prompt-submit', conversation)).context, /^\[Agent-Session-Relay active\]/)
  assert.match(srelay.reviewHook('prompt-submit', { ...conversation, scope: 'two' }).block, /Another agent conversation/)
  assert.match(srelay.reviewHook('pre-tool-use', conversation, gitCall).block, /srelay agent/)
  write('a', '2\n')
  write('b', 'unwanted\n')
  srelay.reviewEndInterruptedAgentTurn(cwd)
  git('add', 'a')
  const { review, stagedApprovals, unstagedChanges } = srelay.reviewStatus(cwd)
  assert.deepEqual([review.phase, stagedApprovals, unstagedChanges], ['human', true, true])
  assert.equal(srelay.reviewDiff(cwd, 'pending', { nameOnly: true, paths: ['b'] }), 'b\n')
  assert.equal(srelay.reviewGit(cwd, ['show', ':a']).stdout, '2\n')
  assert.throws(() => srelay.reviewDiff(cwd, 'all'), { code: 'SRELAY_BAD_INPUT' })

  assert.deepEqual(srelay.reviewSuspend(cwd), { session: id, returnedTo: 'main' })
  assert.equal(srelay.reviewList(cwd)[0].state, 'suspended')
  assert.equal(srelay.reviewMessage(cwd), 'Draft')
  srelay.reviewResume(cwd)
  git('commit', '-qm', 'Stray')
  assert.match(srelay.reviewRecover(cwd).branch, /^relay\/recovered\/[0-9a-f]{12}$/)
  git('restore', 'b')
  const { commit, deposit } = srelay.reviewFinish(cwd)
  assert.equal(git('log', '-1', '--format=%H %s'), `${commit} Draft`)
  assert.ok(deposit)
  assert.match(srelay.brief(cwd), /do not propose again.*unwanted/)

  const second = srelay.reviewStart(cwd).id
  assert.throws(() => srelay.reviewAbort(cwd, id), /nothing was aborted/)
  assert.equal(srelay.reviewAbort(cwd, second).branch, `relay/aborted/${second}`)
})

test('a checkout as Git for Windows makes it keeps its bytes through the commands and hooks', (t) => {
  const { base, ours } = world(t)
  const cwd = path.join(base, '评审 desk')
  const git = repositoryWith(cwd, { '源码/购物车 a.ts': 'one\n', 'b.txt': 'one\n' })
  git('config', 'core.autocrlf', 'true')
  const [cart, other, added] = ['源码/购物车 a.ts', 'b.txt', '新建/说明.md'].map((name) => path.join(cwd, name))
  for (const file of [cart, other]) fs.rmSync(file)
  git('restore', '.')
  // An editor may give the drive in lower case.
  const asHosted = cwd.replace(/^[A-Z]:/, (drive) => drive.toLowerCase())
  const run = (args, input) => {
    const { status, stdout, stderr } = ours(args, { cwd: path.dirname(cart), input })
    assert.equal(status, 0, stderr)
    return stdout
  }
  const event = (more) => JSON.stringify({ cwd: asHosted, session_id: 'one', ...more })
  const hook = (name) => run(['hook', name, '--host', 'claude-code'], event())
  const guard = (tool_name, tool_input) => ours(['hook', 'pre-tool-use', '--host', 'claude-code'], { input: event({ tool_name, tool_input }) }).status

  run(['review', 'start'])
  assert.match(hook('prompt-submit'), /Agent-Session-Relay active/)
  assert.equal(guard('Write', { file_path: path.join(asHosted, '.git', 'config') }), 2)
  assert.equal(guard('PowerShell', { command: String.raw`& "C:\Program Files\Git\cmd\git.exe" add .` }), 2)
  assert.equal(guard('Write', { file_path: cart }), 0)
  const written = new Map([[cart, 'one\r\ntwo\r\n'], [other, 'one\nmixed\r\n'], [added, '你好\r\n']])
  fs.mkdirSync(path.dirname(added))
  for (const [file, text] of written) fs.writeFileSync(file, text)
  hook('agent-stop')
  assert.equal(run(['agent', 'diff', 'pending', '--name-only', '--', cart]), '源码/购物车 a.ts\n')
  git('add', '源码')

  const { id } = srelay.reviewStatus(asHosted).review
  run(['review', 'suspend'])
  assert.deepEqual([fs.readFileSync(cart, 'utf8'), fs.existsSync(added)], ['one\r\n', false])
  run(['review', 'resume'])
  for (const [file, text] of written) assert.equal(fs.readFileSync(file, 'utf8'), text)
  hook('prompt-submit')
  assert.match(run(['agent', 'diff', 'reviewed']), /^\+two\n/m)
  hook('agent-stop')
  git('add', '-A')
  run(['review', 'finish', '-m', '完成 "购物车"'])
  assert.deepEqual([git('log', '-1', '--format=%s'), git('branch', '--show-current')], ['完成 "购物车"', `relay/result/${id}`])
  assert.equal(git('show', 'HEAD:新建/说明.md'), '你好')
})

/** Leaves a review in its second turn, with every kind of staged and unstaged work. */
function halfReviewed(run, { git, write }) {
  const turn = (content) => {
    run('kiro hook prompt-submit', '{"session_id": "one"}')
    for (const file of ['a', 'b', 'new', 'intended']) write(file, content)
    run('kiro hook agent-stop', '{"session_id": "one"}')
    git('add', 'a')
  }
  run('start')
  turn('second\n')
  turn('the third\n')
  write('a', Buffer.from([0, 255]))
  git('add', '-N', 'intended')
}

test('state, refs, JSON, diffs and exit codes are those of 0.1.0', { skip: withoutPython }, (t) => {
  const machine = world(t)
  const [theirs, ours] = ['0.1.0', 'srelay'].map((side) => {
    const place = desk(machine, side)
    const run = relay(side, place.cwd)
    const seen = []
    const look = (...lines) => {
      for (const line of lines) {
        const { status, stdout } = run(line, 'abort\npreserve and abort\n')
        seen.push(`${line}: ${status}`, /^(agent|list|status --json)/.test(line) ? stdout : '')
      }
      const state = fs.readFileSync(path.join(place.cwd, '.git/agent-session-relay/state.json'), 'utf8')
      seen.push(state, place.git('for-each-ref', '--format=%(refname) %(objecttype) %(tree) %(subject)'), place.git('status', '-sb'))
    }
    halfReviewed(run, place)
    look('status --json', 'list', 'list --json', 'agent diff reviewed', 'agent diff human', 'agent diff pending')
    look('finish', 'start', 'recover', 'agent diff all', 'agent diff pending -z', 'agent diff pending -- ..', 'nothing')
    look('suspend', 'agent status', 'abort')
    look('resume', 'agent status')
    look('abort', 'list --json')
    const general = seen.join('\n').replaceAll('"srelay agent', '"relay agent')
    return general.replace(/\d{8}-\d{6}-\w{8}/g, 'ID').replace(/(?<=["=])[0-9a-f]{12,40}/g, 'HASH').replace(/[\d-]{10}T[\d:]{8}/g, 'TIME')
  })
  assert.deepEqual(ours.split('\n'), theirs.split('\n'))
})

for (const [first, second] of [['0.1.0', 'srelay'], ['0.8.1', 'srelay'], ['srelay', '0.1.0']]) {
  test(`a review that ${first} suspended resumes in ${second}`, { skip: withoutPython }, (t) => {
    const place = desk(world(t))
    const [before, after] = [first, second].map((side) => relay(side, place.cwd))
    const seen = (run) => [place.git('status', '--short'), place.git('ls-files', '--stage'), ...['reviewed', 'human', 'pending'].map((kind) => run(`agent diff ${kind}`).stdout)]
    halfReviewed(before, place)
    const expected = seen(before)
    assert.equal(before('suspend').status, 0)
    place.git('gc', '-q', '--prune=now')
    assert.equal(after('resume').stderr, '')
    assert.deepEqual(seen(after), expected)
    place.git('add', '-A')
    assert.equal(after('finish').status, 0)
    assert.equal(place.git('for-each-ref', 'refs/relay'), '')
  })
}

test('in DSH a second conversation gets no tools, and an interrupted turn keeps its approvals', async (t) => {
  t.after(() => dsh.stop())
  const { cwd, git, write } = desk(world(t))
  const dsh = await dshServices(plugin)
  const [first, second] = ['one', 'two'].map((id) => dsh.agent(id, cwd))
  const prompt = async (agent) => {
    dsh.ctx.emit('agent/inbox/claimed', { agent, message: { source: { kind: 'user' }, content: [] } })
    return (await dsh.step(agent)).context
  }
  assert.doesNotMatch(await prompt(first), /Agent-Session-Relay/)
  srelay.reviewStart(cwd)
  assert.match(await prompt(first), /Agent-Session-Relay active/)
  assert.match(await prompt(second), /Another agent conversation/)
  assert.match((await dsh.call(second, 'srelay_search', { query: 'x' })).text, /Another agent conversation/)

  write('a', '2\n')
  git('add', 'a')
  dsh.ctx.emit('session/event', first.session, { type: 'turn/end', data: { reason: { kind: 'aborted' } } })
  assert.match(await prompt(second), /Agent-Session-Relay active/)
  assert.equal(srelay.reviewDiff(cwd, 'reviewed', { nameOnly: true }), 'a\n')
})

const HOSTS = [
  ['dsh', runDsh, { tool: 'bash', args: { command: 'git commit -am mine', description: 'Commit' } }, withLinks.skip],
  ['claude-code', runClaudeCode, { tool: 'Bash', args: { command: 'git commit -am mine' } }, withoutClients],
  ['codex', runCodex, { tool: 'exec_command', args: { cmd: 'git commit -am mine' } }, withoutClients],
]
for (const [host, converse, gitCall, skip] of HOSTS) {
  test(`one install gives ${host} the handoff, the guard and the stop`, { skip }, async (t) => {
    const machine = world(t)
    const { cwd, git, write } = desk(machine)
    assert.equal(machine.ours(['install', host]).status, 0)
    if (host === 'codex') await trustCodexHooks({ home: machine.home, cwd })
    srelay.reviewStart(cwd)
    for (const file of ['a', 'b']) write(file, '2\n')
    git('add', 'a')

    const { requests } = await converse({ home: machine.home, cwd, prompt: 'Go on', replies: [gitCall] })
    assert.match(textOf(requests[0]), /\[Agent-Session-Relay active\]/)
    assert.match(textOf(requests[1]), /This runs Git\./)
    const { review, newlyReviewed } = srelay.reviewStatus(cwd)
    assert.deepEqual([review.turn, review.phase, newlyReviewed, git('status', '--short')], [1, 'human', true, ' M b'])
  })
}
