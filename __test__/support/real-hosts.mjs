// One non-interactive conversation in the released DSH, Claude Code or Codex, against the mock model.
// Each runs in a throwaway home with none of the user's variables, and with telemetry and update checks off.
import { execFile, spawn } from 'node:child_process'
import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { promisify } from 'node:util'

import { node22 } from '../../scripts/programs.mjs'
import { hostPackages } from './host-packages.mjs'
import { withMockModel } from './mock-model.mjs'

/**
 * @typedef {object} Conversation
 * @property {string} cwd
 * @property {string} home
 * @property {string} prompt
 * @property {import('./mock-model.mjs').Reply[]} [replies]
 * @property {string[]} [flags]
 */

const environment = (home) => ({ PATH: process.env.PATH, HOME: home, USERPROFILE: home, TMPDIR: join(home, 'tmp') })

/** Fails unless the host exits 0. Gives the model's requests and what the host printed. */
async function converse({ cwd, home, replies = [] }, launch) {
  let printed
  const requests = await withMockModel(replies, async (url) => {
    const { args, variables } = launch(url)
    const env = { ...environment(home), ...variables }
    const running = promisify(execFile)(node22, args, { cwd, env, timeout: 120_000 })
    running.child.stdin.end()
    printed = await running
  })
  return { requests, ...printed }
}

export const dshScript = () => join(hostPackages('dsh'), '@deepseek-ai/dsh/lib/bin.js')

/** @param {Conversation} conversation */
export function runDsh(conversation) {
  // These rows would reach the web, or make a second model request for a title.
  const patch = join(conversation.home, 'offline.patch.yml')
  const rows = ['web-search-deepseek', 'tool-web', 'session-title-llm']
  writeFileSync(patch, rows.map((id) => `- { id: ${id}, disabled: true }\n`).join(''))
  return converse(conversation, (url) => ({
    args: [dshScript(), '--profile', 'headless', '--patch', patch, conversation.prompt],
    variables: { DSH_TELEMETRY_DISABLED: '1', DEEPSEEK_API_KEY: 'mock', DEEPSEEK_BASE_URL: url },
  }))
}

/** @param {Conversation} conversation */
export function runClaudeCode(conversation) {
  const claude = join(hostPackages('clients'), '@anthropic-ai/claude-code/cli-wrapper.cjs')
  return converse(conversation, (url) => ({
    args: [claude, '--print', conversation.prompt, ...(conversation.flags ?? [])],
    variables: {
      ANTHROPIC_API_KEY: 'mock',
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_ERROR_REPORTING: '1',
      DISABLE_TELEMETRY: '1',
    },
  }))
}

/** The arguments that start Codex with the model at `url` and nothing else that uses the network. */
function codexArguments(url) {
  const settings = [
    'model="gpt-5.5"',
    'model_provider="mock"',
    `model_providers.mock={ name = "mock", base_url = "${url}", wire_api = "responses" }`,
    'check_for_update_on_startup=false',
    'analytics.enabled=false',
    'feedback.enabled=false',
    'otel.metrics_exporter="none"',
    ...['apps', 'plugins', 'remote_plugin', 'daemon_auto_start', 'daemon_updates'].map((it) => `features.${it}=false`),
  ]
  return [join(hostPackages('clients'), '@openai/codex/bin/codex.js'), ...settings.flatMap((it) => ['-c', it])]
}

/** @param {Conversation} conversation */
export function runCodex(conversation) {
  return converse(conversation, (url) => ({
    args: [...codexArguments(url), 'exec', '--skip-git-repo-check', ...(conversation.flags ?? []), conversation.prompt],
  }))
}

/** Does what a person does under `/hooks`: asks Codex for its hooks, and stores their hashes as trusted. */
export function trustCodexHooks({ home, cwd }) {
  return withMockModel([], async (url) => {
    const options = { cwd, env: environment(home), stdio: ['pipe', 'pipe', 'ignore'] }
    const server = spawn(node22, [...codexArguments(url), 'app-server'], options)
    const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`)
    send({ id: 'hello', method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } })
    for await (const line of createInterface(server.stdout)) {
      const { id, result } = JSON.parse(line)
      if (id === 'hello') send({ id: 'hooks', method: 'hooks/list', params: { cwds: [cwd] } })
      if (id !== 'hooks') continue
      server.stdin.end()
      for (const { key, currentHash } of result.data[0].hooks) {
        const state = `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`
        appendFileSync(join(home, '.codex', 'config.toml'), state)
      }
    }
  })
}
