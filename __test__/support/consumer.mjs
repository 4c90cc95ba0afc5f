// Someone who installs srelay: a project outside the checkout, under a path with a space and Chinese.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { promisify } from 'node:util'

import { useHome } from '../../scripts/programs.mjs'
import { npm, repository } from '../../scripts/run.mjs'
import { writeHistory } from '../../scripts/transcripts.mjs'

/** The user's own, with which cargo and npm find their caches and registries. npm's notes to its scripts are left out. */
export const userEnvironment = withoutNpmNotes(process.env)
export const managers = { npm, pnpm: [process.execPath, path.join(repository, 'node_modules', 'pnpm', 'bin', 'pnpm.cjs')] }

const realTemp = fs.realpathSync.native(os.tmpdir())

function withoutNpmNotes(variables) {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => !/^npm_/i.test(name)))
}

/** `app` is where packages go, and `root` is a repository with one decision in its history. */
export function consumer(t) {
  const base = fs.mkdtempSync(path.join(realTemp, 'srelay 安装-'))
  t.after(() => fs.rmSync(base, { recursive: true, force: true, maxRetries: 5 }))
  const [home, app, root] = ['home', '我的 app', '我的 shop'].map((name) => path.join(base, name))
  useHome(home)
  fs.mkdirSync(app)
  fs.writeFileSync(path.join(app, 'package.json'), '{ "private": true }')
  writeHistory(home, root, [{ id: 'a', startedAt: Date.now() - 60_000, turns: [{ role: 'user', text: '我们决定用 PostgreSQL 存订单。' }] }])

  /** Must succeed. Gives what it printed. */
  const run = async ([program, ...args], options) => {
    const env = { ...withoutNpmNotes(process.env), npm_config_update_notifier: 'false', npm_config_audit: 'false' }
    const running = promisify(execFile)(program, args, { cwd: app, env, maxBuffer: Infinity, ...options })
    return (await running.catch(({ message, stdout }) => assert.fail(`${message}\n${stdout}`))).stdout
  }
  /** @param {string[]} srelay the words that run it */
  const commandWorks = async (srelay) => {
    await run([...srelay, 'init', '--cwd', root])
    assert.match(await run([...srelay, 'brief', '--cwd', root]), /PostgreSQL/)
  }
  const addonWorks = async () => {
    const script = `const { init, sync, brief } = require('@srelay/native'), { root } = init(process.argv[1]); sync(root); console.log(brief(root))`
    assert.match(await run([process.execPath, '-e', script, root]), /PostgreSQL/)
  }
  return { base, home, app, root, run, commandWorks, addonWorks }
}
