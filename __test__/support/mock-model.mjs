// A scripted model on the loopback interface. It speaks the streaming protocol of each host
// (DSH: chat completions, Claude Code: messages, Codex: responses) and keeps every request.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

/** @typedef {{ text: string } | { tool: string, args: object }} Reply */

/** @param {Reply} reply */
function chatCompletion(reply) {
  const call = 'tool' in reply && { name: reply.tool, arguments: JSON.stringify(reply.args) }
  const delta = call
    ? { tool_calls: [{ index: 0, id: `call_${randomUUID()}`, type: 'function', function: call }] }
    : { content: reply.text }
  return [
    { choices: [{ index: 0, delta: { role: 'assistant', ...delta } }] },
    { choices: [{ index: 0, delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }] },
    '[DONE]',
  ]
}

/** @param {Reply} reply */
function message(reply) {
  const usage = { input_tokens: 1, output_tokens: 1 }
  const [block, delta, stop] =
    'tool' in reply
      ? [
          { type: 'tool_use', id: `toolu_${randomUUID()}`, name: reply.tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(reply.args) },
          'tool_use',
        ]
      : [{ type: 'text', text: '' }, { type: 'text_delta', text: reply.text }, 'end_turn']
  const start = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model: 'mock', content: [], usage }
  return [
    { type: 'message_start', message: start },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: stop }, usage },
    { type: 'message_stop' },
  ]
}

/** @param {Reply} reply */
function response(reply) {
  const id = randomUUID()
  const item =
    'tool' in reply
      ? { type: 'function_call', call_id: `call_${id}`, name: reply.tool, arguments: JSON.stringify(reply.args) }
      : { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text: reply.text }] }
  return [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id } },
  ]
}

const PROTOCOLS = { '/chat/completions': chatCompletion, '/v1/messages': message, '/responses': response }

/**
 * Runs `client` against a model that gives `replies` in order, then "Noted." to any further request.
 * @param {Reply[]} replies
 * @param {(url: string) => Promise<unknown>} client
 * @returns {Promise<any[]>} the bodies of the requests
 */
export async function withMockModel(replies, client) {
  const requests = []
  const server = createServer(async (request, answer) => {
    const protocol = request.method === 'POST' && PROTOCOLS[request.url.split('?')[0]]
    if (!protocol) return void answer.writeHead(404).end()
    const reply = replies[requests.length] ?? { text: 'Noted.' }
    requests.push(await json(request))
    answer.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const event of protocol(reply)) {
      if (event.type) answer.write(`event: ${event.type}\n`)
      answer.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`)
    }
    answer.end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  try {
    await client(`http://127.0.0.1:${server.address().port}`)
  } finally {
    server.closeAllConnections()
    server.close()
  }
  return requests
}

/**
 * Every string in a request, so that a test can look for text without knowing the protocol's nesting.
 * @param {unknown} value
 * @returns {string}
 */
export function textOf(value) {
  if (typeof value === 'string') return value
  return value && typeof value === 'object' ? Object.values(value).map(textOf).join('\n') : ''
}
