// What the plugin keeps about each live conversation, and the addon calls that follow from DSH's events.

/**
 * @typedef {import('@srelay/native').Conversation} Conversation
 * @typedef {object} Visit a conversation's stay in one folder
 * @property {Conversation} conversation
 * @property {Promise<void>} [started]
 * @property {import('@srelay/native').CatchUp} [catchUp] how the last one ended; set once the start has
 * @property {string} [prompt] typed since the last step
 * @property {string} [recalled] earlier decisions, shown until others replace them
 */

/** Stands for the session of a prompt that is assembled with no agent. */
const NO_SESSION = {}

export class Memory {
  #ctx
  #native
  /** @type {WeakMap<object, Visit>} */
  #visits = new WeakMap()
  /** @type {Map<string, string>} */
  #subagentScopes = new Map()
  /** @type {Set<Promise<unknown>>} */
  #captures = new Set()
  /** @type {Promise<unknown>} */
  #lastSlice = Promise.resolve()
  #isClosed = false

  /**
   * @param {any} ctx
   * @param {typeof import('@srelay/native')} native
   */
  constructor(ctx, native) {
    this.#ctx = ctx
    this.#native = native
  }

  /**
   * Where an agent works, and whose binding it follows: a subagent follows the conversation that started it.
   * @param {any} agent
   * @returns {Conversation}
   */
  conversation(agent) {
    const { id = agent?.id, cwd, origin, parentSession } = agent?.session?.header ?? {}
    if (origin === 'subagent' && parentSession) {
      this.#subagentScopes.set(id, this.#subagentScopes.get(parentSession) ?? parentSession)
    }
    // From DSH 0.2 a conversation can leave the folder in its header.
    const moved = agent?.session && this.#ctx.get('workingDirectory')?.get(agent.session)
    return { host: 'dsh', cwd: typeof moved === 'string' ? moved : cwd, scope: this.#subagentScopes.get(id) ?? id }
  }

  /** @param {any} agent */
  #visit(agent) {
    const session = agent?.session ?? NO_SESSION
    const conversation = this.conversation(agent)
    let visit = this.#visits.get(session)
    if (!visit || visit.conversation.cwd !== conversation.cwd) this.#visits.set(session, (visit = { conversation }))
    return visit
  }

  /**
   * Whether a step needs no `prepare`.
   * @param {any} agent
   */
  isReady(agent) {
    const { catchUp, prompt } = this.#visit(agent)
    return catchUp !== undefined && !prompt
  }

  /**
   * Waits for the start, and recalls what bears on a new prompt.
   * @param {any} agent
   */
  async prepare(agent) {
    await this.start(agent)
    const visit = this.#visit(agent)
    const { conversation, prompt } = visit
    visit.prompt = undefined
    if (prompt) visit.recalled = (await this.#native.conversationRecallAsync(conversation, prompt)) || visit.recalled
  }

  /**
   * Sets the folder up and catches it up for a bounded time, once. The rest of a long history follows by itself.
   * @param {any} agent
   */
  start(agent) {
    const visit = this.#visit(agent)
    visit.started ??= this.#native.startConversationAsync(visit.conversation).then((catchUp) => {
      visit.catchUp = catchUp
      if (catchUp.unfinished.length > 0) this.#track(this.#capture(visit))
    })
    return visit.started
  }

  /**
   * @param {any} agent
   * @param {any} message
   */
  notePrompt(agent, message) {
    if (message.source?.kind !== 'user' || agent.session.header.origin === 'subagent') return
    this.#visit(agent).prompt = message.content.map((/** @type {any} */ block) => block.text ?? '').join('\n')
  }

  /** @param {any} agent */
  textFor(agent) {
    const { conversation, catchUp, recalled } = this.#visit(agent)
    return [this.#native.conversationText(conversation, catchUp), recalled].filter(Boolean).join('\n\n')
  }

  /** @param {any} session whose turn has just ended */
  async captureTurn(session) {
    const visit = this.#visit({ session })
    // The turn is not on disk until it is flushed, and DSH's writer may hear of its end after we do.
    const flushed = Promise.resolve().then(() => this.#ctx.get('sessions')?.flush(session))
    await this.#track(Promise.all([flushed, this.start({ session })]).then(() => this.#capture(visit)))
  }

  /** Waits for the captures under way. What is left of a long history waits for the next start. */
  async close() {
    this.#isClosed = true
    await Promise.allSettled(this.#captures)
  }

  /**
   * One slice at a time, so that however many conversations are open they hold one of Node's few worker threads.
   * @param {Visit} visit
   */
  async #capture(visit) {
    do {
      const slice = this.#lastSlice.then(() => this.#native.captureConversationAsync(visit.conversation))
      this.#lastSlice = slice.catch(() => {})
      visit.catchUp = await slice
    } while (visit.catchUp.unfinished.length > 0 && !this.#isClosed)
  }

  /** @param {Promise<unknown>} capture */
  #track(capture) {
    const forget = () => this.#captures.delete(capture)
    this.#captures.add(capture)
    capture.then(forget, forget)
    return capture
  }
}
