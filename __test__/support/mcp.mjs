// The official MCP client, connected to our server or to SessionRelay's.
import { pathToFileURL } from 'node:url'

import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { ElicitRequestSchema, ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js'

import { executable, node22, sessionRelay } from './world.mjs'

/**
 * Runs `use` with a connected client, and closes it. `roots` are folders, and `person` answers elicitations; without
 * them the client has no such capability. `call` gives a result's JSON, with `isError` beside it.
 */
export async function withServer({ cwd, env, roots, person, theirs }, use) {
  const capabilities = { ...(roots && { roots: {} }), ...(person && { elicitation: {} }) }
  const client = new Client({ name: 'test', version: '1' }, { capabilities })
  if (roots) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: roots.map((root) => ({ uri: pathToFileURL(root).href })) }))
  if (person) client.setRequestHandler(ElicitRequestSchema, ({ params }) => person(params))
  const program = theirs ? { command: node22, args: [sessionRelay, 'serve'] } : { command: executable, args: ['serve'] }
  await client.connect(new StdioClientTransport({ ...program, cwd, env: { ...process.env, ...env }, stderr: 'ignore' }))
  const call = async (name, args = {}) => {
    const { content, isError = false } = await client.callTool({ name, arguments: args })
    return { ...JSON.parse(content[0].text), isError }
  }
  try {
    return await use(call, client)
  } finally {
    await client.close()
  }
}

/** The paths at which `theirs` has a member that `ours` lacks or gives another type. A null stands for any type. */
export function missingFrom(ours, theirs, at = '') {
  if (ours === undefined) return [at]
  if (ours === null || theirs === null) return []
  if (typeof ours !== typeof theirs || Array.isArray(ours) !== Array.isArray(theirs)) return [at]
  if (Array.isArray(theirs)) return theirs.length > 0 ? missingFrom(ours[0], theirs[0], `${at}[0]`) : []
  if (typeof theirs !== 'object') return []
  return Object.entries(theirs).flatMap(([key, value]) => missingFrom(ours[key], value, `${at}.${key}`))
}
