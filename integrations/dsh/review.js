// DSH's events as the review hooks that the other hosts run: a prompt, each tool call, and the end of a turn.

/** @typedef {import('@srelay/native').ReviewAnswer} Answer */

export class Review {
  #native
  #memory
  /**
   * What each conversation's latest prompt was answered with, by scope. Its subagents share it.
   * @type {Map<string | undefined, Answer>}
   */
  #answers = new Map()
  /** Hooks run one at a time, in the order of their events. */
  #queue = Promise.resolve()

  /**
   * @param {typeof import('@srelay/native')} native
   * @param {import('./memory.js').Memory} memory
   */
  constructor(native, memory) {
    this.#native = native
    this.#memory = memory
  }

  /**
   * @param {any} agent
   * @param {any} message
   */
  notePrompt(agent, message) {
    if (message.source?.kind === 'user') this.#tell('prompt-submit', agent)
  }

  /**
   * @param {any} session
   * @param {any} reason why its turn has ended
   */
  endTurn(session, reason) {
    this.#tell(reason?.kind === 'completed' ? 'agent-stop' : 'session-end', { session })
  }

  /** Resolves once every event so far has been dealt with. */
  settled() {
    return this.#queue
  }

  /** @param {any} agent */
  textFor(agent) {
    const { context, block } = this.#answers.get(this.#memory.conversation(agent).scope) ?? {}
    // DSH has no way to hand a prompt back, so the model gets it, with no tools, and explains.
    return block ? `[srelay] ${block} Tell the user so, and do nothing else.` : (context ?? '')
  }

  /**
   * @param {any} call
   * @returns {string | undefined} why it is denied
   */
  guard({ agent, name, arguments: input }) {
    const conversation = this.#memory.conversation(agent)
    return this.#answers.get(conversation.scope)?.block ?? this.#native.reviewHook('pre-tool-use', conversation, { name, input }).block
  }

  /**
   * @param {'prompt-submit' | 'agent-stop' | 'session-end'} event
   * @param {any} agent
   */
  #tell(event, agent) {
    if (agent.session.header.origin === 'subagent') return
    const conversation = this.#memory.conversation(agent)
    const run = async () => {
      const answer = await this.#native.reviewHookAsync(event, conversation)
      if (answer.notice) console.error(`[srelay] ${answer.notice}`)
      if (event !== 'prompt-submit') return
      if (answer.context ?? answer.block) this.#answers.set(conversation.scope, answer)
      else this.#answers.delete(conversation.scope)
    }
    this.#queue = this.#queue.then(run).catch((error) => console.error(`[srelay] the review missed a turn: ${error}`))
  }
}
