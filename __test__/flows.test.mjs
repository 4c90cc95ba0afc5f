// The executable's main flows, with what differs between systems: spellings of a path, line ends, open files, shells.
import assert from 'node:assert/strict'
import { execFile, execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'

import { runHook } from './support/hooks.mjs'
import { laidOut } from './support/packages.mjs'
import { executable, srelay, world } from './support/world.mjs'

const DECISION = '我们决定用 PostgreSQL 存订单。'
const onWindows = { skip: process.platform !== 'win32' && 'needs Windows' }

/** A machine whose `ok` runs a command that must succeed, and gives what it printed. */
function machineWith(t, options) {
  const machine = world(t, options)
  const ok = (args, more) => {
    const { status, stdout, stderr } = machine.ours(args, more)
    assert.equal(status, 0, `srelay ${args.join(' ')}: ${stdout}${stderr}`)
    return stdout
  }
  return { ...machine, ok }
}

test('capture, brief, search, hand off, export, rebuild and forget, with CRLF files', (t) => {
  const { base, root, repository, talk, ok } = machineWith(t)
  const transcript = talk('a', [DECISION, 'Noted.'])
  fs.writeFileSync(transcript, fs.readFileSync(transcript, 'utf8').replaceAll('\n', '\r\n'))
  ok(['init'])
  assert.match(ok(['brief']), /PostgreSQL/)
  assert.match(ok(['search', '订单']), /PostgreSQL/)

  fs.mkdirSync(path.join(root, '源码'))
  fs.writeFileSync(path.join(root, '源码', 'a b.ts'), 'one\r\ntwo\r\n')
  ok(['deposit', '--title', '订单表', '--handoff', 'Add the index next', '--files', path.join('源码', 'a b.ts')])
  assert.match(ok(['pull', '--latest']), /"源码\/a b\.ts"/)
  assert.match(ok(['orient'], { cwd: path.join(root, '源码') }), /Add the index next/)

  const [file, other] = [path.join(base, '导出 1.hop'), repository('other')]
  ok(['export', '--all', '--output', file])
  ok(['-C', other, 'init'])
  ok(['-C', other, 'import', file])
  assert.match(ok(['-C', other, 'search', 'PostgreSQL']), /PostgreSQL/)

  ok(['rebuild', '--force'])
  assert.match(ok(['brief']), /PostgreSQL/)
  ok(['forget', srelay.list(root, { source: 'claude-code' })[0].sessionId, '--yes'])
  assert.doesNotMatch(ok(['brief']), /PostgreSQL/)
})

test('each hook runs through the shell, whatever is in the name of its folder', (t) => {
  const machine = world(t)
  machine.talk('a', [DECISION])
  const { srelay: packaged } = laidOut(path.join(machine.base, 'tools'))
  for (const name of ['小明', '小 明', "O'Brien & Co (x86)"]) {
    const env = { ...process.env, SRELAY_REGISTRY_DIR: path.join(machine.base, name) }
    // On Windows, Claude Code's shell is Git Bash or PowerShell, which need not be here.
    const hosts = process.platform === 'win32' ? ['codex', 'zcode'] : ['codex', 'zcode', 'claude-code']
    for (const host of [...hosts, 'claude-code']) assert.equal(packaged(['install', host], { env }).status, 0)
    for (const host of hosts) assert.match(runHook(machine, host, 'SessionStart'), /PostgreSQL/, `${host} in ${name}`)
    assert.match(packaged(['doctor', '--host', 'claude-code'], { env, cwd: machine.root }).stdout, /the hook in .* answers\n/)
  }
})

test('a hook leaves a long history to a process that holds none of its pipes', async (t) => {
  const machine = machineWith(t)
  const { root, talk, ok } = machine
  ok(['install', 'zcode'])
  const turns = Array.from({ length: 100 }, (_, turn) => `Step ${turn} of the migration. ${'检查订单和支付的日志。'.repeat(10)}`)
  for (let id = 0; id < 150; id++) talk(`c${id}`, turns)
  assert.match(runHook(machine, 'zcode', 'SessionStart'), /\[srelay\]/)
  const captured = () => srelay.list(root, { limit: 200 }).filter((it) => it.messageCount === turns.length).length
  for (let waited = 0; captured() < 150 && waited < 1200; waited++) await sleep(500)
  assert.equal(captured(), 150)
  // Takes its turn after the background process, which must be gone before its folder can be removed.
  ok(['sync'])
})

test('writers take turns while the addon has the library open', async (t) => {
  const { root, talk, ok } = machineWith(t)
  ok(['init'])
  talk('a', [DECISION])
  const commands = ['Redis', 'Kafka', 'Nginx'].flatMap((name) => [['record', `Use ${name}`], ['sync'], ['mode', 'full']])
  const reading = setInterval(() => srelay.brief(root), 5)
  const results = await Promise.allSettled(commands.map((args) => promisify(execFile)(executable, args, { cwd: root })))
  clearInterval(reading)
  assert.deepEqual(results.flatMap(({ reason }) => reason?.message ?? []), [])
  assert.equal(srelay.decisions(root).length, 4)
  assert.equal(srelay.list(root).filter((it) => it.source === 'claude-code').length, 1)
})

test('a project deeper than 260 characters', (t) => {
  const { root, repository, record, append, transcript, ok } = machineWith(t)
  const deep = repository(path.join(...Array(8).fill('a folder with a rather long name 很长')))
  append(transcript('a', root), [record('user', DECISION, { cwd: deep })])
  ok(['-C', deep, 'init'])
  assert.match(ok(['-C', deep, 'brief']), /PostgreSQL/)
  assert.equal(srelay.resolveProject({ cwd: deep }).root, deep)
})

test('every spelling of a folder is one project, and its neighbour is another', onWindows, (t) => {
  const { root, repository, record, append, transcript, ok } = machineWith(t)
  const spellings = [root[0].toLowerCase() + root.slice(1), root.toUpperCase(), root.replaceAll('\\', '/'), `${root}\\`, `\\\\?\\${root}`]
  spellings.forEach((cwd, n) => {
    const read = { type: 'tool_use', id: `t${n}`, name: 'Read', input: { file_path: `${cwd.replace(/\\$/, '')}\\Src\\a.ts` } }
    append(transcript(`s${n}`), [record('user', `Look at part ${n}`, { cwd }), record('assistant', [read], { cwd })])
  })
  append(transcript('next door'), [record('user', DECISION, { cwd: repository('我的 shop2') })])
  ok(['init'])
  for (const cwd of spellings) {
    assert.equal(srelay.resolveProject({ cwd }).root, root)
    assert.equal(JSON.parse(ok(['-C', cwd, 'sync', '--json'])).newSessions, 0)
  }
  assert.equal(srelay.list(root).length, spellings.length)
  for (const file of ['Src/a.ts', 'src\\A.ts', `${spellings[0]}\\Src\\a.ts`]) {
    assert.equal(srelay.search(root, 'part', { file }).hits.length, spellings.length, file)
    assert.deepEqual(srelay.history(root, file).map((visit) => visit.action), Array(spellings.length).fill('read'), file)
  }
})

test('a project on a network share', onWindows, (t) => {
  const { root, record, append, transcript, ok } = machineWith(t)
  const shared = `\\\\localhost\\${root[0]}$${root.slice(2)}`
  append(transcript('a', shared), [record('user', DECISION, { cwd: shared })])
  ok(['-C', shared, 'init'])
  for (const cwd of [shared, `\\\\?\\UNC${shared.slice(1)}`, shared.replaceAll('\\', '/')]) {
    assert.match(ok(['-C', cwd, 'brief']), /PostgreSQL/)
    assert.doesNotMatch(srelay.resolveProject({ cwd }).root, /\?/)
  }
})

test('completions offer commands and options', { skip: process.platform === 'win32' && 'needs bash' }, (t) => {
  const { ok } = machineWith(t)
  const complete = (...words) => {
    const ask = `COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _srelay srelay "\${@: -1}" "\${@: -2:1}"; echo "\${COMPREPLY[*]}"`
    return execFileSync('bash', ['-s', 'srelay', ...words], { input: `${ok(['completions', 'bash'])}\n${ask}`, encoding: 'utf8' }).trim()
  }
  assert.equal(complete('bri'), 'brief')
  assert.equal(complete('install', '--dry'), '--dry-run')
  assert.equal(complete('install', 'clau'), 'claude-code')
  for (const shell of ['zsh', 'fish', 'powershell']) assert.match(ok(['completions', shell]), /dry-run/)
})
