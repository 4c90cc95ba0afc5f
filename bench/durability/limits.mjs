// Too little disk, and input past its limits with too little memory to hold it. These need a POSIX shell.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import zlib from 'node:zlib'

import { Project, srelay } from './project.mjs'

const MIB = 2 ** 20
export const MEMORY_CAP_MIB = 256

/**
 * Runs each command with each limit on the size of a file. Returns how many runs were refused, and how many got through.
 * @param {{ base: string, kibibytes: number[] }} options
 */
export function withoutRoom({ base, kibibytes }) {
  const project = Project.within(base)
  project.say('old', ['We decided to use Postgres for the ledger.'])
  project.say('secret', ['About the walrus.'])
  srelay.init(project.root)
  project.assertWhole()
  project.talk('new', 300)
  const [reset, counts] = [project.keep(), { refused: 0, done: 0 }]
  for (const limit of kibibytes) {
    for (const args of [['brief'], ['sync'], ['record', 'Use tabs'], ['forget', 'secret', '--yes'], ['rebuild', '--force']]) {
      reset()
      const { status, stdout } = project.limited(`-f ${2 * limit}`, args)
      const [result, what] = [JSON.parse(stdout), `${args[0]} in ${limit} KiB: ${stdout}`]
      const isForgotten = args[0] === 'forget' && !result.error
      assert.ok(status === 0 || isForgotten || result.error.code === 'SRELAY_DISK_FULL', what)
      if (args[0] === 'brief') assert.match(stdout, /Postgres/, what)
      project.assertWhole(new Map([...project.said].filter(([id]) => !(isForgotten && id === 'secret'))))
      assert.equal(srelay.list(project.root, { source: 'note' }).length, Number(args[0] === 'record' && status === 0), what)
      counts[status === 0 ? 'done' : 'refused']++
    }
  }
  return counts
}

/**
 * @param {Project} project
 * @param {string[]} args
 */
function capped(project, args) {
  const { stdout, stderr, signal } = project.limited(`-d ${MEMORY_CAP_MIB * 1024}`, args)
  assert.equal(signal, null, stderr)
  return JSON.parse(stdout)
}

/**
 * Syncs a conversation in which `middle` comes between two ordinary messages.
 * @param {Project} project
 * @param {(file: string) => void} middle
 */
function syncAround(project, middle) {
  project.say('big', ['Before.'])
  middle(path.join(project.transcripts, 'big.jsonl'))
  project.say('big', ['After the walrus.'])
  srelay.init(project.root)
  const report = capped(project, ['sync'])
  assert.equal(capped(project, ['search', 'walrus']).count, 1)
  return { report, said: project.stored().get('big') ?? [] }
}

/**
 * @param {string} name
 * @param {Buffer} deflated
 * @param {number} declaredSize
 */
function zipOfOne(name, deflated, declaredSize) {
  const words = (/** @type {number[]} */ ...values) => Buffer.from(Uint32Array.from(values).buffer)
  // Deflate, no date, no checksum, both sizes, and the length of the name.
  const entry = Buffer.concat([Buffer.from([20, 0]), words(8 << 16, 0, 0, deflated.length, declaredSize, name.length)])
  const local = Buffer.concat([words(0x04034b50), entry, Buffer.from(name), deflated])
  const central = Buffer.concat([words(0x02014b50), Buffer.from([20, 0]), entry, Buffer.alloc(14), Buffer.from(name)])
  return Buffer.concat([local, central, words(0x06054b50, 0, 0x10001, central.length, local.length), Buffer.alloc(2)])
}

/** @type {Record<string, (project: Project) => void>} */
export const oversized = {
  'a line of 300 MiB is skipped and counted'(project) {
    const { report, said } = syncAround(project, (file) => {
      fs.truncateSync(file, 300 * MIB)
      fs.appendFileSync(file, '\n')
    })
    assert.deepEqual([report.badLines, said], [1, ['Before.', 'After the walrus.']])
  },
  'a message of four million empty blocks is skipped and counted'(project) {
    const line = `{"type":"user","message":{"content":[${'{},'.repeat(4_000_000)}{}]}}\n`
    const { report, said } = syncAround(project, (file) => fs.appendFileSync(file, line))
    assert.deepEqual([report.badLines, said.length], [1, 2])
  },
  'a message of 31 MiB is cut at 4 MiB, and says so'(project) {
    const { report, said } = syncAround(project, () => project.say('big', ['ledger-'.repeat((31 * MIB) / 7)]))
    assert.match(report.warnings[0], /cut 1 message/)
    assert.ok(said.length === 3 && said[1].endsWith('over 4 MiB]') && said[1].length < 4 * MIB + 100)
  },
  'of a query of 100 KiB, the first 8 KiB are read'(project) {
    syncAround(project, () => {})
    const filler = 'zq '.repeat(34_000)
    assert.deepEqual([`walrus ${filler}`, `${filler} walrus`].map((query) => capped(project, ['search', query]).count), [1, 0])
  },
  'a package of 600 MiB is refused'(project) {
    const file = path.join(project.base, 'huge.hop')
    fs.writeFileSync(file, '')
    fs.truncateSync(file, 600 * MIB)
    srelay.init(project.root)
    assert.match(JSON.stringify(capped(project, ['import', file])), /over 512 MiB/)
  },
  'a package entry that unpacks to 300 MiB is refused, whatever size it declares'(project) {
    const [file, packed] = [path.join(project.base, 'bomb.hop'), zlib.deflateRawSync(Buffer.alloc(300 * MIB), { level: 1, strategy: zlib.constants.Z_RLE })]
    srelay.init(project.root)
    for (const declared of [300 * MIB, MIB]) {
      fs.writeFileSync(file, zipOfOne('manifest.json', packed, declared))
      assert.match(JSON.stringify(capped(project, ['import', file])), /SRELAY_BAD_PACKAGE.*size/)
    }
  },
}
