// Kills the executable at random moments, and checks the library after each.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'

import { Project, randomFrom, srelay } from './project.mjs'

/**
 * A scene sets a project up, and returns a function that prepares one round: the command, and what must hold after it.
 * `verify` returns whether the command had taken effect.
 * @typedef {(project: Project) => () => { args: string[], verify: (acknowledged: boolean) => boolean }} Scene
 */

/** Rounds after which a growing library starts again, to keep the checks quick. */
const ROUNDS_A_LIBRARY = 5

/** @param {Project} project */
function fill(project) {
  for (const id of ['a', 'b', 'c']) project.talk(id, 8)
  project.say('secret', ['We decided to use Quetzalcoatl for payroll.'])
}

/** @type {Scene} */
function sync(project) {
  srelay.init(project.root)
  const [reset, state] = [project.keep(), { round: 0 }]
  return () => {
    if (state.round++ % ROUNDS_A_LIBRARY === 0) {
      reset()
      for (const id of project.said.keys()) fs.rmSync(path.join(project.transcripts, `${id}.jsonl`))
      project.said.clear()
    }
    const before = new Map(project.said)
    for (const id of ['long', `new-${state.round}`]) project.talk(id, 10)
    const verify = (/** @type {boolean} */ acknowledged) => {
      const stored = project.stored()
      for (const [id, texts] of acknowledged ? project.said : before) assert.deepEqual(stored.get(id)?.slice(0, texts.length), texts)
      project.assertWhole()
      return stored.size > before.size
    }
    return { args: ['sync'], verify }
  }
}

/** @type {Scene} */
function record(project) {
  srelay.init(project.root)
  const [reset, state] = [project.keep(), { round: 0, kept: /** @type {string[]} */ ([]) }]
  return () => {
    if (state.round++ % (2 * ROUNDS_A_LIBRARY) === 0) {
      reset()
      state.kept = []
    }
    const text = `Use port ${state.round} for the ledger`
    const verify = (/** @type {boolean} */ acknowledged) => {
      const notes = srelay.list(project.root).map(({ title }) => title).toSorted()
      if (acknowledged || notes.includes(text)) state.kept.push(text)
      assert.deepEqual(notes, state.kept.toSorted())
      assert.deepEqual(srelay.decisions(project.root).map((it) => it.text).toSorted(), notes)
      return notes.includes(text)
    }
    return { args: ['record', text], verify }
  }
}

/** @type {Scene} */
function importing(project) {
  const [sender, file] = [Project.within(project.base), path.join(project.base, 'sent.hop')]
  fill(sender)
  srelay.init(sender.root)
  sender.assertWhole()
  srelay.exportHandoff(sender.root, { output: file, all: true })
  srelay.init(project.root)
  const reset = project.keep()
  const verify = (/** @type {boolean} */ acknowledged) => {
    const arrived = project.stored()
    for (const [id, texts] of acknowledged ? sender.said : arrived) assert.deepEqual([arrived.get(id), sender.said.get(id)], [texts, texts])
    srelay.importHandoff(project.root, file)
    project.assertWhole(sender.said)
    return arrived.size > 0
  }
  return () => (reset(), { args: ['import', file], verify })
}

/** @type {Scene} */
function forget(project) {
  fill(project)
  srelay.init(project.root)
  project.assertWhole()
  fs.copyFileSync(path.join(project.memory, 'relay.sqlite'), path.join(project.memory, 'relay.sqlite.bak-1'))
  const [reset, others] = [project.keep(), new Map([...project.said].filter(([id]) => id !== 'secret'))]
  const holdsIt = (/** @type {string} */ name) => fs.readFileSync(path.join(project.memory, name)).includes('uetzalco')
  const verify = (/** @type {boolean} */ acknowledged) => {
    const isGone = acknowledged || !project.stored().has('secret')
    project.assertWhole(isGone ? others : project.said)
    if (isGone) assert.deepEqual(fs.readdirSync(project.memory).filter(holdsIt), [])
    return isGone
  }
  return () => (reset(), { args: ['forget', 'secret', '--yes'], verify })
}

/**
 * Our first write to a library that SessionRelay made, or has rebuilt. Its transcripts have expired.
 * @param {Project} project
 * @param {string} brief
 */
function takingOver(project, brief) {
  const reset = project.keep()
  const verify = () => {
    assert.deepEqual(project.stored(), project.said)
    srelay.close()
    const isMigrated = fs.readdirSync(project.memory).some((name) => /sqlite(-wal)?$/.test(name) && fs.readFileSync(path.join(project.memory, name)).includes('srelay_meta'))
    project.assertWhole()
    assert.equal(srelay.brief(project.root), brief)
    return isMigrated
  }
  return () => (reset(), { args: ['sync'], verify })
}

/** @type {Scene} */
function migration(project) {
  fill(project)
  project.theirs(['init', '--yes'])
  fs.rmSync(project.transcripts, { recursive: true })
  return takingOver(project, srelay.brief(project.root))
}

/** @type {Scene} */
function restore(project) {
  fill(project)
  srelay.init(project.root)
  project.assertWhole()
  srelay.record(project.root, 'Never deploy on Fridays', { pinned: true })
  const brief = srelay.brief(project.root)
  fs.rmSync(path.join(project.transcripts, 'secret.jsonl'))
  project.theirs(['rebuild', '--force'])
  return takingOver(project, brief)
}

export const scenes = { sync, record, import: importing, forget, migration, restore }

/**
 * Plays a scene until the command has been killed `kills` times. Throws at the first thing that does not hold.
 * @param {Scene} scene
 * @param {{ base: string, kills: number, seed: number }} options
 */
export function killRepeatedly(scene, { base, kills, seed }) {
  const [project, random] = [Project.within(base), randomFrom(seed)]
  const [prepare, counts] = [scene(project), { killed: 0, tookEffect: 0, finished: 0 }]
  // The moment is uniform over the time that a run takes; the first, which is left to finish, shows how long that is.
  let lasts = 0
  while (counts.killed < kills) {
    const { args, verify } = prepare()
    srelay.close()
    const start = performance.now()
    const { status, signal, stdout } = project.ours(args, { timeout: Math.ceil(random() * lasts), killSignal: 'SIGKILL' })
    const isKilled = signal === 'SIGKILL'
    lasts = isKilled ? lasts * 1.03 : performance.now() - start
    assert.ok(isKilled || status === 0, stdout)
    project.assertSound()
    const tookEffect = verify(stdout !== '')
    counts[isKilled ? 'killed' : 'finished']++
    counts.tookEffect += Number(isKilled && tookEffect)
  }
  return counts
}
