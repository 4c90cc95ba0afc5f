// What the server answers. The files beside this folder produce these shapes.

export interface Project {
  id: string
  name: string
  root: string
  /** If its library cannot be read, this stands in place of the totals. */
  problem?: string
  conversations?: number
  handoffs?: number
  messages?: number
  lastAt?: string | null
  semantic?: boolean
}

export interface Notice { project: string; message: string }

export interface Item {
  id: string
  kind: 'decision' | 'negative' | 'question'
  text: string
  at: string
  pinned: boolean
  closed: 'retracted' | 'resolved' | 'superseded' | null
  sessionId: string
  packageId: string | null
  seq: number
}

export type Correction = 'pin' | 'unpin' | 'retract' | 'resolve' | 'reopen'

export interface BriefLine { text: string; part: 'header' | 'heading' | 'handoff' | 'item'; item?: Item; packageId?: string }

export interface Conversation { sessionId: string; title: string | null; source: string; createdAt: string; messages: number; subagent: boolean; imported: boolean }

export interface Shape { files: number; lines: number; dominant_categories: string[] }

export interface Deposit {
  packageId: string
  title: string
  teaser: string
  status: string
  draft: boolean
  callsign: string | null
  author: string | null
  decisions: number
  questions: number
  snapshot: { shape: Shape; biggest: { path: string; lines: number | null } | null } | null
}

export type Entry = { key: string; at: string; project: string } & (Conversation | Deposit)

export interface Message { seq: number; role: 'user' | 'assistant' | 'system'; text: string; at: string | null; cut: boolean }

export interface Hit {
  project: string
  sessionId: string
  packageId: string | null
  title: string | null
  source: string
  at: string
  seq: number
  snippet: string
  matches: Span[]
  viaSemantic: boolean
}

export interface Span { start: number; end: number }

export interface FileRow { path: string; role: string; category: string; lines: number | null; why: string; group_count?: number }

export interface Ranked { path: string; metric: number | null; note: string }

export interface Snapshot {
  session_shape: Shape
  files: FileRow[]
  heavyweights: Record<'biggest' | 'most_touched' | 'stale', Ranked[]>
  category_totals: Record<string, number>
}

export interface Drift { changed: string[]; gone: string[] }

export interface Package {
  package_id: string
  parent_package_id: string | null
  title: string
  created_at: string
  status: string
  description: string
  handoff_note: string
  decisions_made: string[]
  open_questions: string[]
  deliverables: { path: string }[]
  tags: string[]
  context_snapshot?: Snapshot
  drift: Drift
  shared?: { author: string; released: boolean }
}

export interface Answers {
  'GET projects': { current: string | null; projects: Project[] }
  'GET brief': { text: string; lines: BriefLine[]; budget: number; withheld: string | null }
  'GET items': { items: Item[] }
  'POST correct': { item: Item }
  'POST capture': { complete: boolean; problems: Notice[] }
  'GET timeline': { entries: Entry[]; older: string | null; problems: Notice[] }
  'GET activity': { buckets: [ms: number, conversations: number, deposits: number][] }
  'GET conversation': Conversation & { seqs: number[]; items: Item[] }
  'GET messages': { messages: Message[] }
  'GET find': { seqs: number[] }
  'GET package': { package: Package; callsign: string | null; items: Item[]; conversation: string | null }
  'GET search': { hits: Hit[]; notices: Notice[]; problems: Notice[] }
  'GET synthesis': { to: string; model: string; excerpts: number; characters: number; hasKey: boolean; request: unknown; hash: string }
  /** A part is text, the number of a source, or null for a citation of no source. */
  'POST synthesis': { parts: (string | number | null)[]; truncated: boolean; sources: Hit[] }
}

export type Params = Record<string, string | number | boolean | null | undefined>

/** A part of the page that can bring itself up to date. */
export interface View { element: HTMLElement; refresh(): Promise<void> }
