// The histories that are timed. Each is a home with transcripts, their project `shop`, and `queries.json`.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

import { node22 } from '../../scripts/programs.mjs'
import { claudeFolder } from '../../scripts/transcripts.mjs'
import { sharedFile } from '../support/report.mjs'

const SAMPLE_QUERIES = {
  rare: ['package.json', 'TodoWrite', 'CLAUDE.md', 'pyproject.toml', 'subagent_type'],
  common: ['the file test', 'agent task run', 'git worktree branch', 'read code change', 'add new test'],
  question: ['why did we change the tests', 'how are the worktrees merged', 'what did the agents find', 'where is the plan', 'which files were edited'],
  chinese: ['数据库', '缓存方案', '我们决定', '登录接口', '测试失败'],
}

/**
 * @param {string} base
 * @param {string} size a number of generated conversations, or `samples` for those that Claude Code really wrote
 * @param {string} seed
 */
export function makeHistory(base, size, seed) {
  if (size === 'samples') return placeSamples(base)
  execFileSync(node22, [sharedFile('tools/make-corpus.mjs'), base, size, seed])
}

/**
 * All become conversations of one project.
 * @param {string} base
 */
function placeSamples(base) {
  const root = path.join(base, 'shop')
  fs.mkdirSync(path.join(root, '.git'), { recursive: true })
  for (const sample of ['claude-code-real', 'claude-code-2.1.358']) {
    const projects = sharedFile(`samples/${sample}/projects`)
    for (const name of fs.readdirSync(projects, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.jsonl'))) {
      const file = path.join(claudeFolder(path.join(base, 'home'), root), ...name.split(path.sep).slice(1))
      const text = fs.readFileSync(path.join(projects, name), 'utf8')
      fs.mkdirSync(path.dirname(file), { recursive: true })
      fs.writeFileSync(file, text.replace(/"cwd": ?"[^"]*"/g, () => `"cwd":${JSON.stringify(root)}`))
    }
  }
  fs.writeFileSync(path.join(base, 'queries.json'), JSON.stringify(SAMPLE_QUERIES))
}
