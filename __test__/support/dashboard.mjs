// A running `srelay web`, and a stand-in for the Anthropic API on the loopback address.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import http from 'node:http'
import { json, text } from 'node:stream/consumers'

import { executable } from '../../scripts/programs.mjs'

/** No test may see a real key or address, or send its loopback traffic through a proxy. */
export const cleanEnv = (more = {}) => ({ ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^ANTHROPIC_|_PROXY$/i.test(name))), ...more })

/** Runs the executable without blocking, so that a server in this process can answer it. */
export async function run(cwd, args, env) {
  const child = spawn(executable, args, { cwd, env: cleanEnv(env) })
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])
  return { stdout, stderr, status }
}

export async function dashboard(t, cwd, { env, args = ['--no-open'] } = {}) {
  const child = spawn(executable, ['web', '--port', '0', ...args], { cwd, env: cleanEnv(env), stdio: ['ignore', 'pipe', 'ignore'] })
  const ended = once(child, 'close')
  const stop = () => child.kill() && ended
  t.after(stop)
  const [printed] = await Promise.race([once(child.stdout, 'data'), ended.then(() => Promise.reject(new Error('srelay web did not start')))])
  const link = new URL(String(printed).trim())
  const token = link.searchParams.get('token')

  /** Not `fetch`, which does not let a Host be set. */
  async function request(method, path, headers = { authorization: `Bearer ${token}` }) {
    const [response] = await once(http.request(link.origin, { method, path, headers, agent: false }).end(), 'response')
    const body = await (response.headers['content-type'].includes('json') ? json(response) : text(response))
    return { status: response.statusCode, headers: response.headers, body }
  }
  /** The answer to a call such as `GET brief`. */
  const call = async (name, params) => (await request(name.split(' ')[0], `/api/${name.split(' ')[1]}?${new URLSearchParams(params)}`)).body
  const idOf = async (root) => (await call('GET projects')).projects.find((project) => project.root === root).id
  return { link, token, request, call, idOf, stop }
}

export const answer = (words, more = {}) => ({ body: { type: 'message', content: [{ type: 'text', text: words }], stop_reason: 'end_turn', ...more } })
export const refusal = (status, message, headers) => ({ status, headers, body: { type: 'error', error: { type: 'error', message } } })

/** Gives `replies` in turn, and keeps what it was sent. */
export async function mockAnthropic(t, ...replies) {
  const received = []
  const server = http.createServer(async (request, response) => {
    received.push({ url: request.url, headers: request.headers, body: await json(request) })
    const { status = 200, headers, body } = replies.shift() ?? refusal(500, 'no reply was expected')
    if (body === undefined) response.destroy()
    else response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.after(() => server.close())
  const origin = `http://127.0.0.1:${server.address().port}`
  return { received, origin, env: { ANTHROPIC_BASE_URL: origin, ANTHROPIC_API_KEY: 'test-key-0123' } }
}
