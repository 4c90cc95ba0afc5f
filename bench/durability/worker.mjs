// One of the crowd: it talks, syncs, records and reads, and prints what it said and how long each brief took.
import assert from 'node:assert/strict'

import { Project, srelay } from './project.mjs'

const [base, name, rounds] = process.argv.slice(2)
const project = new Project(base)
const { root } = project
const briefs = []
for (let round = 0; round < Number(rounds); round++) {
  project.talk(name, 2)
  srelay.sync(root)
  const { id } = srelay.record(root, `Use port ${round} for ${name}`)
  assert.ok(srelay.decisions(root).some((decision) => decision.id === id))
  assert.ok(srelay.search(root, name, { source: 'claude-code' }).hits.some((hit) => hit.sourceSessionId === name))
  const start = performance.now()
  assert.notEqual(srelay.brief(root), '')
  briefs.push(performance.now() - start)
}
// This rewrites the whole file under the others.
srelay.record(root, `A mistake by ${name}`, { tags: [name] })
assert.deepEqual(srelay.forget(root, srelay.list(root, { tag: name })[0].sessionId).leftIn, [])
console.log(JSON.stringify({ said: project.said.get(name), briefs }))
