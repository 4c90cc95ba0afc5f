// The loader and the launcher, in the layout of the published packages. `npm run test:install` uses real installs.
import assert from 'node:assert/strict'
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'

import { platformName } from '../loader.js'
import { sizeFaults, versionFaults } from '../scripts/release/checks.mjs'
import { manifestIn } from '../scripts/release/pack.mjs'
import { PLATFORMS } from '../scripts/release/platforms.mjs'
import { runHook } from './support/hooks.mjs'
import { laidOut } from './support/packages.mjs'
import { world } from './support/world.mjs'

const REQUIRE = `try { require('@srelay/native') } catch ({ code, message }) { console.log(code, message) }`

function installed(t) {
  const machine = world(t)
  const project = path.join(machine.base, "O'Brien 的 tools")
  const loadFailure = (before = '') => spawnSync(process.execPath, ['-e', before + REQUIRE], { cwd: project, encoding: 'utf8' }).stdout
  return { ...machine, ...laidOut(project), project, loadFailure }
}

test('a missing platform package is one error with its cure, and no other copy is used', (t) => {
  const { main, platform, manifest, addon, loadFailure, srelay } = installed(t)
  assert.equal(loadFailure(), '')
  fs.copyFileSync(addon, path.join(main, 'srelay.node'))
  fs.rmSync(platform, { recursive: true })
  const failure = new RegExp(`lacks its package .*; run \`npm install ${manifest.name}@${manifest.version}\`.*\n$`)
  assert.match(loadFailure(), /^SRELAY_NO_ADDON /)
  assert.match(loadFailure(), failure)
  const { status, stdout, stderr } = srelay(['status'])
  assert.deepEqual([status, stdout, stderr.split('\n').length], [1, '', 2])
  assert.match(stderr, failure)
  assert.equal(JSON.parse(srelay(['status', '--json']).stdout).error.code, 'SRELAY_NO_ADDON')
})

test('another version, damaged files and an unknown platform are each named', (t) => {
  const { platform, manifest, addon, executable, loadFailure, srelay } = installed(t)
  assert.match(loadFailure(`Object.defineProperty(process, 'arch', { value: 'riscv64' });`), /has no binaries for \w+-riscv64.*Git/)
  fs.writeFileSync(addon, 'damaged')
  assert.match(loadFailure(), /^SRELAY_NO_ADDON .*cannot load its addon.*npm install/)
  fs.rmSync(executable)
  assert.match(srelay(['status']).stderr, /cannot run its executable.*npm install/)
  fs.writeFileSync(path.join(platform, 'package.json'), JSON.stringify({ ...manifest, version: '0.0.9' }))
  for (const said of [loadFailure(), srelay(['status']).stderr]) assert.match(said, /package\.json is 0\.0\.9; run `npm install/)
})

test('the launcher passes on arguments, input and the exit code', (t) => {
  const { root, srelay } = installed(t)
  const text = 'Use "quotes", %PATH%, $HOME & 中文 \\ as typed'
  assert.equal(srelay(['init'], { cwd: root }).status, 0)
  assert.equal(srelay(['record', text], { cwd: root }).status, 0)
  const { stdout } = srelay(['hook', 'session-start'], { input: JSON.stringify({ cwd: root }) })
  assert.ok(JSON.parse(stdout).hookSpecificOutput.additionalContext.includes(text), stdout)
  assert.equal(srelay(['record', ' '], { cwd: root }).status, 2)
})

test('ending the launcher ends the executable', { skip: process.platform === 'win32' && 'Windows has no signals' }, async (t) => {
  const { root, launcher, ours } = installed(t)
  ours(['init'])
  const watcher = spawn(process.execPath, [launcher, 'watch'], { cwd: root })
  await Promise.race([once(watcher.stdout, 'data'), once(watcher.stderr, 'data')])
  watcher.kill()
  // The pipes close only when the executable has gone too.
  assert.deepEqual(await once(watcher, 'close'), [0, null])
})

test('hooks outlive the package, and follow its upgrade while their server runs', async (t) => {
  const machine = installed(t)
  const { home, project, talk, srelay } = machine
  talk('a', ['我们决定用 PostgreSQL 存订单。'])
  for (const host of ['codex', 'zcode']) assert.equal(srelay(['install', host]).status, 0)

  const bin = path.join(home, '.sessionrelay-registry', 'bin')
  const server = spawn(path.join(bin, 'srelay'), ['serve'], { cwd: home })
  try {
    await once(server, 'spawn')
    fs.writeFileSync(path.join(bin, 'version'), '0.0.1')
    fs.appendFileSync(machine.executable, 'a later build')
    assert.match(srelay(['doctor']).stdout, /hooks run an earlier release/)
    assert.match(srelay(['status']).stderr, /hosts get this release/)
    assert.doesNotMatch(srelay(['status']).stderr, /hosts/)
    assert.ok(fs.readFileSync(path.join(bin, path.basename(machine.executable))).equals(fs.readFileSync(machine.executable)))
  } finally {
    server.kill()
    await once(server, 'close')
  }
  fs.rmSync(project, { recursive: true })
  for (const host of ['codex', 'zcode']) assert.match(runHook(machine, host, 'SessionStart'), /PostgreSQL/)
})

test('the packages agree on their version and their platforms', () => {
  assert.deepEqual(versionFaults(), [])
  for (const { name } of PLATFORMS) {
    const { os, cpu, libc, main } = manifestIn(`npm/${name}`)
    const abi = { glibc: '-gnu', musl: '-musl' }[libc?.[0]] ?? (os[0] === 'win32' ? '-msvc' : '')
    assert.deepEqual([`${os}-${cpu}${abi}`, main], [name, `srelay.${name}.node`])
  }
})

test("the C library is the one in Node's report", { skip: process.platform !== 'linux' && 'only Linux has a choice' }, () => {
  assert.equal(platformName(), `linux-${process.arch}-${process.report.getReport().header.glibcVersionRuntime ? 'gnu' : 'musl'}`)
})

test('a release is refused past its size limits', () => {
  assert.deepEqual(sizeFaults('darwin-x64', { addon: 10e6, install: 24e6 }), [])
  assert.equal(sizeFaults('darwin-x64', { addon: 10e6 + 1, install: 24e6 + 1 }).length, 2)
})
