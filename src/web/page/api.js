// Calls to the server, with the token from the page's own link.
/** @import { Answers, Params } from './types.js' */

const token = new URLSearchParams(location.search).get('token') ?? ''

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {string} code
   * @param {number} status 0 if the server did not answer
   */
  constructor(message, code, status) {
    super(message)
    this.code = code
    this.status = status
  }
}

/**
 * The parameters that have a value.
 * @param {Params} params
 */
export function queryString(params) {
  const given = Object.entries(params).filter(([, value]) => value || value === 0)
  return new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString()
}

/**
 * @template {keyof Answers} Call
 * @param {Call} call
 * @param {Params} [params]
 * @returns {Promise<Answers[Call]>}
 */
export async function api(call, params = {}) {
  const [method, name] = call.split(' ')
  const request = fetch(`/api/${name}?${queryString(params)}`, { method, headers: { authorization: `Bearer ${token}` } })
  const response = await request.catch((error) => Promise.reject(new ApiError(error.message, '', 0)))
  const answer = await response.json().catch(() => null)
  if (response.ok && answer) return answer
  throw new ApiError(answer?.error.message ?? response.statusText, answer?.error.code ?? '', response.status)
}
