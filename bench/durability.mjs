// The long form of __test__/durability.test.mjs. It stops at the first thing that does not hold.
// Usage: node bench/durability.mjs [kills] [seed]
import { besideTheDaemon, racingInits } from './durability/crowd.mjs'
import { killRepeatedly, scenes } from './durability/kills.mjs'
import { MEMORY_CAP_MIB, oversized, withoutRoom } from './durability/limits.mjs'
import { Project } from './durability/project.mjs'
import { median, printHeading, printRow, scratchFolder } from './support/report.mjs'

const [total = 1000, seed = 1] = process.argv.slice(2).map(Number)
const base = scratchFolder()
const [ROUNDS, RACES] = [25, 50]

printHeading(`Kills, seed ${seed}`, 'During', 'Killed', 'Of those, after it took effect', 'Finished first')
for (const [name, scene] of Object.entries(scenes)) {
  const kills = Math.ceil(total / Object.keys(scenes).length)
  const { killed, tookEffect, finished } = killRepeatedly(scene, { base, kills, seed })
  printRow(name, killed, tookEffect, finished)
}

printHeading('Sharing and limits', 'Trial', 'Result')
const briefs = await besideTheDaemon({ base, rounds: ROUNDS })
printRow(`8 processes beside the daemon, ${ROUNDS} rounds each`, `no error; brief median ${median(briefs).toFixed(1)} ms, longest ${Math.max(...briefs).toFixed(0)} ms`)
for (let race = 0; race < RACES; race++) await racingInits(base)
printRow(`two first inits at once, ${RACES} times`, 'one library each time')
const { refused, done } = withoutRoom({ base, kibibytes: [0, 16, 32, 64, 128, 256, 384, 512, 768, 1024] })
printRow('no room on the disk', `${refused} runs said so, ${done} got through`)
for (const [name, trial] of Object.entries(oversized)) {
  trial(Project.within(base))
  printRow(name, `within ${MEMORY_CAP_MIB} MiB`)
}
