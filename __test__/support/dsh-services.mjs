// DSH's real cordis, system-prompt, tools and question services in this process, with stand-ins for its agents.
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'

import { hostPackages } from './host-packages.mjs'

const { resolve } = createRequire(join(hostPackages('dsh-services'), 'anchor.js'))
const load = (name) => import(pathToFileURL(resolve(`@deepseek-ai/${name}`)).href)
const [{ Context }, prompts, tools, questions] = await Promise.all(
  ['cordis', 'dsh-system-prompt', 'dsh-tools', 'dsh-user-questions'].map(load),
)

/** Mounts the services and then `plugin`. Call `stop` before its folders are removed. */
export async function dshServices(plugin) {
  const ctx = new Context()
  const agents = new Map()
  const roots = () => [...agents.values()].filter((agent) => agent.session.header.origin !== 'subagent')
  ctx.provide('agents', { get: (id) => agents.get(id), roots })
  for (const service of [prompts, tools, questions]) await ctx.plugin(service.default)
  const mounted = await ctx.plugin(plugin)

  return {
    ctx,
    stop: () => mounted.dispose(),
    agent(id, cwd, header = {}) {
      return agents.set(id, { id, session: { header: { id, cwd, ...header } } }).get(id)
    },
    /** What one model step would be sent. */
    async step(agent) {
      const assembly = await ctx.systemPrompt.assemble({ agent, scope: agent })
      return { system: prompts.renderPrompt(assembly), context: prompts.renderContextSnapshot(assembly), tools: assembly.tools }
    },
    /** What the model reads after calling a tool. */
    async call(agent, name, args = {}) {
      const signal = new AbortController().signal
      const result = await ctx.tools.execute({ callId: 'call', name, arguments: args, agent, signal })
      return { ...result, text: result.content.map((block) => block.text).join('') }
    },
  }
}
