// The main job on a small history, in a folder and a home that are thrown away afterwards.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

import { brief, close, init, sync } from '../index.js'
import { executable, useHome } from '../scripts/programs.mjs'
import { writeHistory } from '../scripts/transcripts.mjs'

const base = fs.mkdtempSync(path.join(fs.realpathSync(os.tmpdir()), 'srelay-demo-'))
const [home, project] = [path.join(base, 'home'), path.join(base, 'shop')]
try {
  useHome(home)
  /** @type {{ id: string, daysAgo: number, turns: string[] }[]} */
  const history = JSON.parse(fs.readFileSync(new URL('history.json', import.meta.url), 'utf8'))
  writeHistory(home, project, history.map(({ id, daysAgo, turns }) => ({
    id,
    startedAt: Date.now() - daysAgo * 86_400_000,
    turns: turns.map((text, turn) => ({ role: turn % 2 ? 'assistant' : 'user', text })),
  })))

  const { root } = init(project)
  const { newSessions, newMessages } = sync(root)
  console.log(`\n> init(project); sync(root)\n${newMessages} messages in ${newSessions} conversations`)
  console.log(`\n> brief(root)\n${brief(root)}`)
  for (const query of ['why were customers charged twice?', '商品搜索']) {
    console.log(`\n$ srelay search ${query}`)
    execFileSync(executable, ['search', query], { cwd: root, stdio: 'inherit' })
  }
} finally {
  close()
  fs.rmSync(base, { recursive: true, force: true })
}
