// Running the hooks that `srelay install` wrote, as their host would.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

const SETTINGS = { 'claude-code': '.claude/settings.json', codex: '.codex/hooks.json', zcode: '.zcode/cli/config.json' }

/** The handler of `trigger` in the user's settings. */
export function handlerOf(home, host, trigger) {
  const { hooks } = JSON.parse(fs.readFileSync(path.join(home, SETTINGS[host]), 'utf8'))
  return (hooks.events ?? hooks)[trigger][0].hooks[0]
}

/** What the hook tells the model. `shell` is the system's own unless given. */
export function runHook({ home, root }, host, trigger, { shell = true, ...payload } = {}) {
  const { command, args } = handlerOf(home, host, trigger)
  const options = { cwd: root, encoding: 'utf8', input: `${JSON.stringify({ session_id: 'hooked', cwd: root, ...payload })}\r\n` }
  const { status, stdout, stderr, error } = args ? spawnSync(command, args, options) : spawnSync(command, { ...options, shell })
  assert.equal(status, 0, `${command}: ${error ?? stderr}`)
  return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext
}
