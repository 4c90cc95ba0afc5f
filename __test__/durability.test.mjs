// The short form of bench/durability.mjs, and what a long-lived host sees when its library changes under it.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { setTimeout } from 'node:timers/promises'

import { besideTheDaemon, racingInits } from '../bench/durability/crowd.mjs'
import { killRepeatedly, scenes } from '../bench/durability/kills.mjs'
import { oversized, withoutRoom } from '../bench/durability/limits.mjs'
import { Project } from '../bench/durability/project.mjs'
import { srelay, world } from './support/world.mjs'

const onLinux = { skip: process.platform !== 'linux' && 'needs Linux' }

for (const [name, scene] of Object.entries(scenes)) {
  test(`kills during ${name} lose and double nothing`, (t) => {
    assert.equal(killRepeatedly(scene, { base: world(t).base, kills: 8, seed: 1 }).killed, 8)
  })
}

test('eight processes beside the daemon see no error', async (t) => {
  assert.equal((await besideTheDaemon({ base: world(t).base, rounds: 3 })).length, 24)
})

test('two first inits at once give one library', (t) => racingInits(world(t).base))

test('a full disk is named, changes nothing, and does not stop the brief', onLinux, (t) => {
  assert.ok(withoutRoom({ base: world(t).base, kibibytes: [0, 64, 256] }).refused > 0)
})

for (const [name, trial] of Object.entries(oversized)) test(name, onLinux, (t) => trial(Project.within(world(t).base)))

/** Two projects, each with one decision, both of which this process has just read. */
function twoProjects(t) {
  const { root, repository, ours } = world(t)
  const projects = [[root, 'Use the walrus'], [repository('other'), 'Use the ocelot']].map(([folder, decision]) => {
    srelay.init(folder)
    srelay.record(folder, decision)
    assert.ok(srelay.brief(folder).includes(decision) && srelay.search(folder, 'use').hits.length === 1)
    return path.join(folder, '.sessionrelay', 'relay.sqlite')
  })
  return { root, ours, file: projects[0], other: projects[1] }
}

for (const [how, replace] of Object.entries({ 'renamed over': fs.renameSync, overwritten: fs.copyFileSync })) {
  test(`a library that is ${how} while open is read anew`, onLinux, (t) => {
    const { root, file, other } = twoProjects(t)
    replace(other, file)
    assert.match(srelay.brief(root), /ocelot/)
    assert.deepEqual(['walrus', 'ocelot'].map((word) => srelay.search(root, word).hits.length), [0, 1])
    srelay.record(root, 'Use tabs')
    assert.deepEqual([srelay.decisions(root).length, srelay.checkLibrary(root)], [2, []])
  })
}

test('a library that is deleted while open is an error, and the next one is read', onLinux, (t) => {
  const { root, file, ours } = twoProjects(t)
  fs.rmSync(file)
  assert.throws(() => srelay.brief(root), { code: 'SRELAY_NO_LIBRARY' })
  ours(['init'])
  ours(['record', 'Use tabs'])
  assert.match(srelay.brief(root), /tabs/)
  fs.rmSync(path.dirname(file), { recursive: true })
  ours(['init'])
  assert.deepEqual([srelay.brief(root), srelay.checkLibrary(root)], ['', []])
})

test('a read-only folder is read, and refuses every write by name', { skip: process.platform === 'win32' }, (t) => {
  const { root, file } = twoProjects(t)
  srelay.close()
  const [folder, [{ sessionId }]] = [path.dirname(file), srelay.list(root)]
  fs.chmodSync(folder, 0o500)
  try {
    srelay.close()
    assert.match(srelay.brief(root), /walrus/)
    assert.deepEqual([srelay.search(root, 'walrus').hits.length, srelay.checkLibrary(root)], [1, []])
    const writes = [['sync'], ['record', 'Use tabs'], ['forget', sessionId], ['archive', { days: 0 }], ['rebuild'], ['fixLibrary']]
    for (const [name, ...args] of writes) assert.throws(() => srelay[name](root, ...args), { code: 'SRELAY_READ_ONLY' })
  } finally {
    fs.chmodSync(folder, 0o700)
  }
})

test('an idle host holds no file of the project open', { ...onLinux, timeout: 30_000 }, async (t) => {
  const { root } = twoProjects(t)
  const target = (descriptor) => {
    try {
      return fs.readlinkSync(`/proc/self/fd/${descriptor}`)
    } catch {
      return '' // The listing's own descriptor is closed by now.
    }
  }
  const open = () => fs.readdirSync('/proc/self/fd').map(target).filter((file) => file.startsWith(root))
  await srelay.syncAsync(root)
  assert.deepEqual(open(), [])
  srelay.brief(root)
  assert.notDeepEqual(open(), [])
  while (open().length > 0) await setTimeout(100, undefined, { signal: t.signal })
})
