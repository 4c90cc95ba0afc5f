// `integrations/zcode/brief.mjs`, run as ZCode runs the hook that it replaces.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'

import { srelay, world } from './support/world.mjs'

const script = fileURLToPath(new URL('../integrations/zcode/brief.mjs', import.meta.url))

/** Standard input is left open, since the hook must not wait for it. */
async function told(file, cwd, variables) {
  const { stdout } = await promisify(execFile)(process.execPath, [file], { cwd, env: { ...process.env, ...variables } })
  const { hookSpecificOutput, ...others } = JSON.parse(stdout)
  assert.deepEqual([hookSpecificOutput.hookEventName, others], ['SessionStart', {}])
  return hookSpecificOutput.additionalContext
}

test('it sets up and briefs the folder that ZCode names, else its own', async (t) => {
  const { root, repository, talk } = world(t)
  const other = repository('other')
  talk('a', ['我们决定用 PostgreSQL 存订单。'])
  const brief = await told(script, other, { ZCODE_PROJECT_DIR: root, CLAUDE_PROJECT_DIR: other })
  assert.match(brief, /PostgreSQL/)
  assert.equal(brief, srelay.brief(root))
  assert.equal(await told(script, other, { CLAUDE_PROJECT_DIR: root }), brief)
  assert.equal(await told(script, root), brief)
})

test('without the addon it exits 0 and says why', async (t) => {
  const { base, root } = world(t)
  fs.copyFileSync(script, path.join(base, 'brief.mjs'))
  assert.match(await told(path.join(base, 'brief.mjs'), root), /memory is off.*@srelay\/native/)
})
