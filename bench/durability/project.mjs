// A throwaway project that knows what has been said in it, and so what its library must hold.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'

import srelay from '../../index.js'
import { executable, node22, sessionRelay, useHome } from '../../scripts/programs.mjs'

export { srelay }

/**
 * Numbers from 0 up to 1, the same for the same seed.
 * @param {number} seed
 */
export const randomFrom = (seed) => () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32

export class Project {
  /** @type {Map<string, string[]>} */
  said = new Map()

  /**
   * Points this process at the home in `base`.
   * @param {string} base
   */
  constructor(base) {
    useHome(path.join(base, 'home'))
    this.base = base
    this.root = path.join(base, 'shop')
    this.memory = path.join(this.root, '.sessionrelay')
    this.transcripts = path.join(base, 'home', '.claude', 'projects', this.root.replace(/[^A-Za-z0-9]/g, '-'))
    for (const folder of [path.join(this.root, '.git'), this.transcripts]) fs.mkdirSync(folder, { recursive: true })
  }

  /**
   * A new one, in a folder of its own below `parent`.
   * @param {string} parent
   */
  static within(parent) {
    return new Project(fs.mkdtempSync(path.join(parent, 'p-')))
  }

  /**
   * @param {string} id
   * @param {string[]} texts
   */
  say(id, texts) {
    const line = (/** @type {string} */ content) =>
      `${JSON.stringify({ type: 'user', cwd: this.root, uuid: randomUUID(), timestamp: new Date().toISOString(), message: { role: 'user', content } })}\n`
    fs.appendFileSync(path.join(this.transcripts, `${id}.jsonl`), texts.map(line).join(''))
    this.said.set(id, [...(this.said.get(id) ?? []), ...texts])
  }

  /**
   * Adds messages that each occur nowhere else.
   * @param {string} id
   * @param {number} count
   */
  talk(id, count) {
    const first = this.said.get(id)?.length ?? 0
    this.say(id, Array.from({ length: count }, (_, n) => `Step ${first + n} of ${id}: the ledger 按月分区 works.`))
  }

  /**
   * @param {string[]} args
   * @param {import('node:child_process').SpawnSyncOptions} [options]
   */
  ours(args, options) {
    return spawnSync(executable, [...args, '--json'], { cwd: this.root, ...options, encoding: 'utf8' })
  }

  /**
   * Runs ours under a limit of the shell's `ulimit`. Passing a limit on file size then fails a write, and kills nothing.
   * @param {string} limit
   * @param {string[]} args
   */
  limited(limit, args) {
    const script = `trap '' XFSZ; ulimit ${limit}; exec "$@"`
    return spawnSync('sh', ['-c', script, 'sh', executable, ...args, '--json'], { cwd: this.root, encoding: 'utf8', maxBuffer: 2 ** 26 })
  }

  /** @param {string[]} args */
  theirs(args) {
    srelay.close()
    const { status, stdout, stderr } = spawnSync(node22, [sessionRelay, ...args], { cwd: this.root, encoding: 'utf8' })
    assert.equal(status, 0, stdout + stderr)
  }

  /** Returns a function that puts the project's folder back as it is now. */
  keep() {
    srelay.close()
    const copy = fs.mkdtempSync(path.join(this.base, 'kept-'))
    fs.cpSync(this.root, copy, { recursive: true })
    return () => {
      srelay.close()
      fs.rmSync(this.root, { recursive: true })
      fs.cpSync(copy, this.root, { recursive: true })
    }
  }

  /** The messages of each conversation in the library, by the client's id. */
  stored() {
    const conversations = srelay.list(this.root).filter(({ source }) => source !== 'note')
    const stored = conversations.map(({ sessionId, sourceSessionId, messageCount }) => {
      const texts = srelay.show(this.root, sessionId).messages.map(({ content }) => content)
      assert.equal(messageCount, texts.length)
      return /** @type {const} */ ([sourceSessionId, texts])
    })
    assert.equal(new Map(stored).size, stored.length, 'a conversation is doubled')
    return new Map(stored)
  }

  /** The integrity checks of SQLite, FTS5 and our index pass. A wipe may still be due. */
  assertSound() {
    assert.deepEqual(srelay.checkLibrary(this.root).filter(({ kind }) => kind !== 'unwiped'), [])
  }

  /** After one more sync, the library holds all that was said, once and in order, and has no fault. */
  assertWhole(said = this.said) {
    srelay.sync(this.root)
    assert.deepEqual(this.stored(), said)
    assert.deepEqual(srelay.checkLibrary(this.root), [])
  }
}
