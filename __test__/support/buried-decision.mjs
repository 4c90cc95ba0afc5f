import { srelay } from './world.mjs'

/** Captures a decision about Stripe, and so many later ones that only recall, and not the brief, can tell it. */
export function buryDecision({ root, talk }) {
  talk('old', ['We decided to use Stripe for refund webhooks.'])
  for (let n = 0; n < 40; n++) talk(`new-${n}`, [`We decided to use library${n} for module${n}.`])
  srelay.sync(srelay.init(root).root)
}
