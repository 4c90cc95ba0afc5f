// One of the addon's tools in the shape that DSH registers, and the dialog for a tool that needs the person's consent.

/** @typedef {{ ok: boolean, payload?: unknown, error?: string }} Outcome */

const OUTPUT = {
  schema: { type: 'object', properties: { ok: { type: 'boolean' } }, required: ['ok'] },
  render: (/** @type {unknown} */ _args, /** @type {Outcome} */ { ok, payload, error }) => {
    const text = typeof payload === 'string' ? payload : JSON.stringify(payload)
    return [{ type: 'text', text: ok ? text : `Error: ${error}` }]
  },
}

/**
 * @param {any} ctx
 * @param {typeof import('@srelay/native')} native
 * @param {import('./memory.js').Memory} memory
 * @param {import('@srelay/native').Tool} tool
 */
export function toolDefinition(ctx, native, memory, { name, description, parameters }) {
  /**
   * @param {any} args
   * @param {any} call
   * @returns {Promise<Outcome>}
   */
  async function execute(args, call) {
    const { cwd, scope } = memory.conversation(call.agent)
    let result = native.callTool(name, args ?? {}, { cwd, scope })
    if (result.confirm) {
      const error = await refusal(ctx, call, result.confirm)
      if (error) return { ok: false, error }
      result = native.callTool(name, args ?? {}, { cwd, scope, confirmed: result.confirm.token })
    }
    return result.ok ? { ok: true, payload: result.payload ?? '' } : { ok: false, error: result.error ?? '' }
  }
  return { name, description, parameters, output: OUTPUT, execute }
}

/**
 * Asks the person. Gives nothing only if they chose the accepting option; no dialog, or a typed reply, is a refusal.
 * @param {any} ctx
 * @param {any} call
 * @param {import('@srelay/native').Confirm} confirm
 */
async function refusal(ctx, { agent, signal }, { question, detail, accept, decline }) {
  const id = 'srelay-confirm'
  try {
    const service = ctx.get('userQuestions')
    if (!service) throw new Error('this DSH profile has no question service')
    const questions = [{ id, question, detail, options: [{ label: accept }, { label: decline }] }]
    const { answers } = await service.ask({ agent, signal, questions })
    const { selected, custom } = answers.find((/** @type {any} */ answer) => answer.id === id) ?? {}
    if (selected?.length === 1 && selected[0] === accept) return undefined
    return `The user did not agree, so nothing was changed.${custom ? ` They wrote: ${custom}` : ''}`
  } catch (error) {
    return `The user could not be asked (${error instanceof Error ? error.message : error}), so nothing was changed.`
  }
}
