// The DSH plugin. It holds no rule: it tells the addon what DSH is doing, and shows the model what the addon answers.
// DSH refuses to start if a plugin throws while loading, and fails the turn if one throws in a step. So this never does.
import { createRequire } from 'node:module'
import { Memory } from './memory.js'
import { Review } from './review.js'
import { toolDefinition } from './tools.js'

export const name = 'srelay'
export const inject = ['systemPrompt', 'tools']

/** Loaded from inside @srelay/native itself, whose name resolves only from outside this bundle's own package. */
const IS_IN_PLACE = import.meta.url.endsWith('/integrations/dsh/index.js')
const VARIABLE = 'srelay_brief'
const REVIEW_VARIABLE = 'srelay_review'
/** After DSH's own contexts. */
const ORDER = 200

/** @param {any} ctx DSH's plugin context */
export function apply(ctx) {
  /** @type {(agent: any) => string} */
  let textFor = () => ''
  // A changed context is appended after the history, so the provider's cached prefix survives; a section would end it.
  // The text goes through a variable because a variable's value, unlike a context, is not read as a template.
  attempt('the brief cannot be shown', () => {
    ctx.systemPrompt.variable(VARIABLE, (/** @type {any} */ step) => textFor(step?.agent))
    ctx.systemPrompt.context({ name, order: ORDER, text: `{{${VARIABLE}}}` })
  })

  try {
    /** @type {typeof import('@srelay/native')} */
    const native = createRequire(new URL(IS_IN_PLACE ? '..' : '.', import.meta.url))('@srelay/native')
    const memory = new Memory(ctx, native)
    textFor = (agent) => attempt('the brief cannot be read', () => memory.textFor(agent)) ?? ''
    listen(ctx, memory, textFor)
    attempt('review is off', () => listenForReview(ctx, new Review(native, memory)))
    for (const tool of native.tools({ host: 'dsh' })) {
      attempt(`${tool.name} is not available`, () => ctx.tools.register(toolDefinition(ctx, native, memory, tool)))
    }
  } catch (error) {
    // A desktop user never sees the console, so the model is asked to pass it on.
    const reason = report('project memory is off, because the addon did not load', error)
    textFor = () => `${reason}\nTell the user so, and that running \`srelay install dsh\` again repairs it.`
  }
}

/**
 * @param {any} ctx
 * @param {Memory} memory
 * @param {(agent: any) => string} textFor
 */
function listen(ctx, memory, textFor) {
  const start = async (/** @type {any} */ agent) => memory.start(agent)
  const warn = (/** @type {unknown} */ error) => void report('the conversation was not caught up', error)
  // The first name is DSH 0.1's and the second 0.2's.
  for (const opened of ['agent/session-start', 'agent/created']) {
    ctx.on(opened, (/** @type {any} */ event) => void start(event?.agent).catch(warn))
  }
  ctx.on('agent/inbox/claimed', (/** @type {any} */ event) => {
    attempt('the prompt was not read', () => memory.notePrompt(event.agent, event.message))
  })
  // Variables are synchronous, so a step waits here for the first, bounded catch-up and for recall.
  ctx.on('system-prompt/assemble', async (/** @type {any[]} */ ...[assembly, step, next]) => {
    if (attempt('the conversation was not found', () => memory.isReady(step?.agent)) === false) {
      await memory.prepare(step?.agent).catch(warn)
      assembly.variables[VARIABLE] = textFor(step?.agent)
    }
    return next()
  })
  ctx.on('session/event', (/** @type {any[]} */ ...[session, event]) => {
    if (event?.type === 'turn/end') memory.captureTurn(session).catch(warn)
  })
  // A headless run unloads its plugins right after the last turn.
  ctx.effect(() => () => memory.close())
}

/**
 * @param {any} ctx
 * @param {Review} review
 */
function listenForReview(ctx, review) {
  const textFor = (/** @type {any} */ step) => attempt('the review cannot be read', () => review.textFor(step?.agent)) ?? ''
  ctx.systemPrompt.variable(REVIEW_VARIABLE, textFor)
  ctx.systemPrompt.context({ name: `${name}-review`, order: ORDER + 1, text: `{{${REVIEW_VARIABLE}}}` })
  ctx.on('agent/inbox/claimed', (/** @type {any} */ event) => {
    attempt('the review missed a prompt', () => review.notePrompt(event.agent, event.message))
  })
  // The model is not asked until the files have been handed over.
  ctx.on('system-prompt/assemble', async (/** @type {any[]} */ ...[assembly, step, next]) => {
    await review.settled()
    assembly.variables[REVIEW_VARIABLE] = textFor(step)
    return next()
  })
  ctx.on('session/event', (/** @type {any[]} */ ...[session, event]) => {
    if (event?.type === 'turn/end') attempt('the review missed a turn', () => review.endTurn(session, event.data?.reason))
  })
  ctx.effect(() => () => review.settled())
  ctx.tools.guard((/** @type {any} */ call) => attempt('a tool call was not checked', () => review.guard(call)))
}

/**
 * @template T
 * @param {string} consequence
 * @param {() => T} work
 */
function attempt(consequence, work) {
  try {
    return work()
  } catch (error) {
    report(consequence, error)
    return undefined
  }
}

/**
 * @param {string} consequence
 * @param {unknown} error
 */
function report(consequence, error) {
  const line = `[srelay] ${consequence}: ${String(error instanceof Error ? error.message : error).split('\n')[0]}`
  console.error(line)
  return line
}
