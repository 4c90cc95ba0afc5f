// Generated from src/node by `npm run build`.

/** Changes a conversation's tags and summary, and returns them. */
export declare function annotate(root: string, sessionId: string, annotation?: Annotation | undefined | null): Annotated

export interface Annotated {
  sessionId: string
  tags: Array<string>
  summary?: string
}

export interface Annotation {
  addTags?: Array<string>
  removeTags?: Array<string>
  /** Replaces the summary. */
  summary?: string
}

/** Drops the messages of old conversations. Notes, decisions and pins stay. Nothing else ever calls it. */
export declare function archive(root: string, options: ArchiveOptions): Archived

export interface ArchiveCandidate {
  sessionId: string
  title: string
  source: string
  messageCount: number
  decisionCount: number
  /** Why it was left as it is. */
  skipReason?: 'note' | 'quarantined' | 'pinned' | 'active' | 'imported' | 'tagged'
}

export interface Archived {
  /** 0 in a dry run. */
  archived: number
  skipped: number
  /** Of text; in a dry run, what would be freed. */
  bytesFreed: number
  details: Array<ArchiveCandidate>
}

/** The last 20 runs of `archive`, newest first. */
export declare function archiveHistory(root: string): Array<Removal>

/** The selectors that are given must all hold. One of `days`, `before`, `megabytes` and `sessions` is needed. */
export interface ArchiveOptions {
  /** Idle for at least this many days. */
  days?: number
  /** Last active before this day or time. */
  before?: string
  /** Oldest first, until about this much is freed. */
  megabytes?: number
  sessions?: Array<string>
  source?: string
  /** Delete the conversations whole, with their decisions. */
  hard?: boolean
  dryRun?: boolean
  /** Also those in progress, imported or tagged `keep`. Never a note, and with `hard` never a pin. */
  includeProtected?: boolean
}

/** States a fact, which ends the current one of that subject and relation. */
export declare function assertFact(root: string, subject: string, relation: string, object: string, sourcePackageId?: string | undefined | null): Fact

/** Replaces the scope with these conversations. */
export declare function attach(root: string, sessionIds: Array<string>): Scope | null

export interface Binding {
  /** The folder of the project that the conversation is, or would be, bound to. */
  root: string
}

/**
 * What to tell an agent: pinned and recent decisions, then open questions; `''` if there are none.
 * It only reads, never waits for a writer, and is byte-identical until memory changes.
 */
export declare function brief(root: string, options?: BriefOptions | undefined | null): string

export interface BriefOptions {
  /** The most UTF-16 units to use; 1200 by default. */
  maxChars?: number
  /** By default the configured language, else that of the project's conversations. */
  lang?: 'en' | 'zh'
}

/** Runs a tool with the arguments that the model gave. A failure is returned, not thrown. */
export declare function callTool(name: string, args?: unknown | undefined | null, context?: ToolContext | undefined | null): ToolResult

/** Drops the conversation's proposal, and says whether it had one. A confirmed binding stays. */
export declare function cancelBind(scope: string): boolean

/** Captures what is new in the conversation's project, for about two seconds at most, and renews its draft handoff. */
export declare function captureConversationAsync(conversation: Conversation): Promise<CatchUp>

/** How a catch-up ended. */
export interface CatchUp {
  /** The projects that still have transcripts to read; `captureConversationAsync` goes on with them. */
  unfinished: Array<string>
  /** Why capture failed. It is in the log that `srelay doctor` reads, too. */
  failure?: string
}

/** Reads the whole library, and changes nothing. A sound one has no fault. */
export declare function checkLibrary(root: string): Array<LibraryFault>

/**
 * Closes the libraries that were kept open after reading, which otherwise happens within about a second.
 * On Windows, call it before moving or deleting a project. It also ends semantic search's idle engine.
 */
export declare function close(): void

/** Marks a conversation as finished now, so that SessionRelay lists its decisions. */
export declare function confirm(root: string, sessionId: string): Session

/** A question for the person, with the labels of its two answers. */
export interface Confirm {
  question: string
  detail: string
  accept: string
  decline: string
  /** Good only for what this question asks. */
  token: string
}

/** Applies the conversation's proposal. Call it only with a person's consent. */
export declare function confirmBind(scope: string): Binding

/** The files of a conversation, by default the latest, ready for `deposit`. */
export declare function context(root: string, session?: string | undefined | null): ContextSnapshot

/** A snapshot as one self-contained HTML page. */
export declare function contextPage(title: string, snapshot: ContextSnapshot): string

/** The files that an agent had in view: paths, never contents. */
export interface ContextSnapshot {
  session_shape: { files: number; lines: number; dominant_categories: Array<string> }
  files: Array<SnapshotFile>
  heavyweights: Record<'biggest' | 'most_touched' | 'stale', Array<RankedFile>>
  /** Lines in each category. */
  category_totals: Record<string, number>
}

/** One live conversation in a host. */
export interface Conversation {
  /** Names the caller in the log of failures, such as `dsh`. */
  host: string
  /** Its folder. Without one the project is inferred as by `resolveProject`, and none is set up. */
  cwd?: string
  /** The host's id for it, which a binding follows. */
  scope?: string
}

/** `recall` for the conversation's own project; empty if it has none, or on a failure, which is logged. */
export declare function conversationRecall(conversation: Conversation, prompt: string): string

/** `conversationRecall`, off the JavaScript thread. */
export declare function conversationRecallAsync(conversation: Conversation, prompt: string): Promise<string>

/** The brief, or a notice that says why there is none, given how the last catch-up ended. It only reads. */
export declare function conversationText(conversation: Conversation, catchUp?: CatchUp | undefined | null): string

/** What was decided: pinned first, then newest first, with restatements folded. */
export declare function decisions(root: string, options?: ItemOptions | undefined | null): Array<Item>

/** Stores an immutable handoff package, redacted, and returns it. */
export declare function deposit(root: string, input: DepositInput): Package

export interface DepositInput {
  /** 1 to 200 characters. Only with `auto` can it be left out. */
  title?: string
  description?: string
  decisions?: Array<string>
  openQuestions?: Array<string>
  /** What the next agent should do first. It leads the next brief. */
  handoffNote?: string
  contextSnapshot?: ContextSnapshot
  /** The work's products. Only their paths are kept. */
  files?: Array<string>
  tags?: Array<string>
  /** `complete` by default. */
  status?: string
  reviewType?: 'none' | 'human' | 'agent'
  nextActor?: 'human' | 'agent'
  /** The id of the package that this one follows or corrects. */
  parent?: string
  topic?: string
  artifactType?: string
  /** Fill in what is not given from a conversation's file touches and from Git. */
  auto?: boolean
  /** The conversation for `auto`; by default the latest. */
  session?: string
}

/** A package with the files to open first, and those to read again. */
export interface Desk {
  id: string
  title: string
  handoff_note: string
  created_at: string
  status: string
  author: string | null
  files: Array<string>
  drift: Drift
}

/** Takes the conversations out of the scope, and leaves its other filters. */
export declare function detach(root: string): Scope | null

/** The files of a package that are no longer as its author saw them. */
export interface Drift {
  changed: Array<string>
  gone: Array<string>
}

/** Embeds all that has been captured, if semantic search is on. Without it, `search` catches up in the background. */
export declare function embedAsync(root: string): Promise<SemanticStatus>

export interface Exported {
  file: string
  sessionCount: number
  messageCount: number
  /** Secrets taken out now, from rows that SessionRelay stored as they came. */
  redactionHits: number
}

/** Writes the project's memory, without secrets, as a `.hop` package or as Markdown. */
export declare function exportHandoff(root: string, options?: ExportOptions | undefined | null): Exported

export interface ExportOptions {
  /** Only from this client, such as `claude-code`, `codex`, `dsh` or `note`. */
  source?: string
  /** Only with this topic, or with it in the title. */
  topic?: string
  /** Only with this tag. */
  tag?: string
  /** Only conversations that touched or mentioned this file or folder. */
  file?: string
  /** Only from this day or time on, such as `2026-03-05` or `7d`. */
  since?: string
  /** Only up to and including this day or time. */
  until?: string
  /** The file to write, from the project's root. Default `<project>-handoff.hop`, `HANDOFF.md` or `SUMMARY.md`. */
  output?: string
  format?: 'hop' | 'markdown' | 'summary'
  /** Disregard the project's scope. */
  all?: boolean
  /** Leave out the conversations with one of these tags. */
  excludeTags?: Array<string>
  /** Leave out the messages. */
  decisionsOnly?: boolean
}

export interface Fact {
  id: string
  subject: string
  relation: string
  object: string
  valid_from: string
  ended_at: string | null
  source_package_id: string | null
  asserted_by_type: string
  asserted_by_id: string
}

/** The project's facts, newest first. */
export declare function facts(root: string, options?: FactsOptions | undefined | null): Array<Fact>

export interface FactsOptions {
  subject?: string
  relation?: string
  object?: string
  /** What held at this time, or at the end of this day. */
  asOf?: string
  includeEnded?: boolean
  limit?: number
}

export interface FileVisit {
  sessionId: string
  sourceSessionId: string
  source: string
  title: string
  createdAt: string
  snippet: string
  /** The most that a tool call did with the file; absent if it was only mentioned. */
  action?: 'search' | 'read' | 'edit' | 'write'
  decisions: Array<Item>
}

/** Repairs the indexes, and takes secrets out of rows, backups and freed bytes. Returns the faults that are gone. */
export declare function fixLibrary(root: string): Array<LibraryFault>

/** Removes a conversation or note, and its subagents, from every file under `.sessionrelay/`, for good. */
export declare function forget(root: string, sessionId: string): Forgotten

/** Removes all of a project's memory, for good. `projectId`, from its `config.json`, is the confirmation. */
export declare function forgetAll(root: string, projectId: string): Forgotten

/** What has been forgotten, newest first. */
export declare function forgetHistory(root: string): Array<Removal>

/** What forgetting a conversation would take. */
export interface ForgetPreview {
  session: Session
  decisionCount: number
  subagents: number
  /** The conversations that it is linked to, which stay. */
  linkedIds: Array<string>
}

export interface Forgotten {
  /** With subagents. */
  sessions: number
  messages: number
  /** Files that may still hold the text: a damaged backup, or a library that is being read or has no room. */
  leftIn: Array<string>
}

export interface FoundPackage {
  package_id: string
  title: string
  created_at: string
  content_type: 'context' | 'files'
  content: string
  /** The score as a share of the best one. */
  similarity: number
}

/** The project's scope, or `null` if everything is found. */
export declare function getScope(root: string): Scope | null

export interface GitOutput {
  exitCode?: number
  stdout: string
  stderr: string
}

/** The conversations that touched or mentioned a file, newest first, with what they decided. */
export declare function history(root: string, file: string, options?: SearchOptions | undefined | null): Array<FileVisit>

export interface Hit {
  sessionId: string
  sourceSessionId: string
  source: string
  title: string
  createdAt: string
  /** Set if the hit is a handoff package, whose `source` is then `package`. */
  packageId?: string
  /** The message that the snippet is from; 0 if only the title, tags or touched files matched. */
  seq: number
  snippet: string
  /** Where the query's words are in the snippet. */
  matches: Array<Span>
  /** Higher is better; comparable within one search only. */
  score: number
  /** It was found by meaning alone. */
  viaSemantic: boolean
}

export interface HookResponse {
  /** For standard output. */
  output: string
  /** The projects that still have transcripts to read. */
  unfinished: Array<string>
}

export interface Imported {
  /** New conversations. */
  imported: number
  /** Imported before, and now longer or with new marks. */
  updated: number
  /** The library had all of it already. */
  skipped: number
  /** Forgotten here, or kept out by an ignore rule. */
  blocked: number
  /** How many of the new and updated ones went into quarantine. */
  quarantined: number
  /** Of the new and updated ones. */
  sessionIds: Array<string>
}

/**
 * Adds the conversations in a `.hop` package, all or none. They stay out of the brief until `release`.
 * A relative path starts at the project's root.
 */
export declare function importHandoff(root: string, file: string, options?: ImportOptions | undefined | null): Imported

export interface ImportOptions {
  /** Who sent it. Default: whoever exported it. */
  from?: string
  /** Keep its text out of search and listings too. */
  quarantine?: boolean
}

/**
 * Stores a conversation from a client that `sync` does not know. Give all of it again, or only its new messages:
 * nothing is stored twice. A message whose `id` is known replaces the earlier text.
 */
export declare function ingest(root: string, conversation: ({ id: string } | { sourceSessionId: string } | { sessionId: string }) & { source: string; title?: string; createdAt?: string | number; messages: Array<{ role: 'user' | 'assistant' | 'system' | 'tool'; content: string | Array<{ text?: string }>; id?: string | number; createdAt?: string | number }> }): IngestResult

export interface IngestResult {
  /** Absent if the library does not hold the conversation. */
  sessionId?: string
  /** With `off` nothing is stored, and with `meta` no text. */
  mode: 'full' | 'meta' | 'off'
  newSessions: number
  newMessages: number
  /** 1 if an ignore rule or `forget` keeps the conversation out. */
  blocked: number
  warnings: Array<string>
}

/** Creates the project's library unless it has one. It captures nothing: call `sync` next. */
export declare function init(dir: string, options?: InitOptions | undefined | null): Initialized

export interface Initialized {
  /** The project's folder: the repository's root if `dir` is inside one. */
  root: string
  created: boolean
}

export interface InitOptions {
  /** Nobody asked for it, so refuse folders that are never a project, with `SRELAY_EXCLUDED`. */
  auto?: boolean
}

/** `srelay install kiro`. Returns the files that it wrote. */
export declare function installKiro(options?: InstallKiroOptions | undefined | null): Array<string>

export interface InstallKiroOptions {
  /** A folder in the one repository to wire. Without it, all of the user's projects are. */
  project?: string
  /** The program that the user's hooks run. By default `srelay`, from Kiro's `PATH`. */
  executable?: string
  /** Replace a hook file that was edited, and keep a backup. */
  force?: boolean
}

/** Ends a fact without replacing it, and returns how many were ended. */
export declare function invalidateFact(root: string, subject: string, relation: string, object?: string | undefined | null): number

/** A decision or an open question. */
export interface Item {
  id: string
  text: string
  /** `negative` is a rejection. */
  kind: 'decision' | 'negative' | 'question'
  pinned: boolean
  /** Why it no longer counts, if it does not. */
  closed?: 'retracted' | 'resolved' | 'superseded'
  /** When it was said, as an ISO time in UTC. */
  at: string
  source: string
  sessionId: string
  sourceSessionId: string
  /** The message that it is from. */
  seq: number
}

export interface ItemOptions {
  /** Only from this client, such as `claude-code`, `codex`, `dsh` or `note`. */
  source?: string
  /** Only with this topic, or with it in the title. */
  topic?: string
  /** Only with this tag. */
  tag?: string
  /** Only conversations that touched or mentioned this file or folder. */
  file?: string
  /** Only from this day or time on, such as `2026-03-05` or `7d`. */
  since?: string
  /** Only up to and including this day or time. */
  until?: string
  /** All by default. */
  limit?: number
  kind?: 'decision' | 'negative'
  /** Include those retracted, resolved or superseded. */
  includeClosed?: boolean
}

export interface LibraryFault {
  kind: 'unusable' | 'database' | 'full-text' | 'index' | 'secrets' | 'unwiped'
  /** Names the cause and the cure. */
  message: string
}

/** Makes a quarantined conversation searchable. It stays out of the brief. `false` if it was not in quarantine. */
export declare function liftQuarantine(root: string, sessionId: string): boolean

/** Links a conversation to others. */
export declare function link(root: string, sessionId: string, others: Array<string>, options?: LinkOptions | undefined | null): Linked

export interface Link {
  /** The conversation at the other end. */
  session: Session
  kind: 'continues' | 'related' | 'pinned'
  direction: 'out' | 'in'
}

export interface Linked {
  linked: Array<string>
  /** The ids, as given, that name no other conversation. */
  missed: Array<string>
}

export interface LinkOptions {
  /** `related` by default. */
  kind?: 'continues' | 'related' | 'pinned'
}

/** A conversation's links in both directions, oldest first. */
export declare function links(root: string, sessionId: string): Array<Link>

/** The project's conversations, most recently active first. */
export declare function list(root: string, options?: ListOptions | undefined | null): Array<Session>

export interface ListOptions {
  /** Only from this client, such as `claude-code`, `codex`, `dsh` or `note`. */
  source?: string
  /** Only with this topic, or with it in the title. */
  topic?: string
  /** Only with this tag. */
  tag?: string
  /** Only conversations that touched or mentioned this file or folder. */
  file?: string
  /** Only from this day or time on, such as `2026-03-05` or `7d`. */
  since?: string
  /** Only up to and including this day or time. */
  until?: string
  /** All by default. */
  limit?: number
  state?: string
}

export interface Message {
  /** Its number in the conversation. Numbers rise, with gaps. */
  seq: number
  role: 'user' | 'assistant' | 'system'
  content: string
  createdAt?: string
}

export interface Note {
  title: string
  content: string
  tags?: Array<string>
}

/** Where the project stands: the latest handoff and its drift, open questions, facts, and recent packages by day. */
export declare function orient(root: string, options?: OrientOptions | undefined | null): Orientation

export interface Orientation {
  project_id: string
  project_name: string
  generated_at: string
  window_days: number
  days: Array<OrientationDay>
  latest_handoff: Desk | null
  /** The newest package or draft with files, if that is another. */
  latest_snapshot: Desk | null
  open_questions: Array<string>
  active_facts: Array<Fact>
  recent_package_count: number
  total_open_questions: number
  /** There may be more open questions than were counted. */
  has_more_questions: boolean
  total_active_facts: number
}

export interface OrientationDay {
  date: string
  age_days: number
  base_tier: 'full' | 'medium' | 'light' | 'minimal'
  preserved: Array<PreservedPackage>
  compressed_count: number
  compressed_types: Record<string, number>
  topics: Record<string, number>
}

export interface OrientOptions {
  /** 14 by default. */
  windowDays?: number
  /** 5 by default. */
  openQuestions?: number
}

/** `orient` as Markdown for an agent. */
export declare function orientText(root: string, options?: OrientOptions | undefined | null): string

/** A handoff package. The fields after `context_snapshot` are no part of it, and so not hashed. */
export interface Package {
  package_id: string
  project_id: string
  relay_version: string
  created_at: string
  created_by: { id: string; type: 'human' | 'agent' | 'script'; session_id: string }
  title: string
  description: string
  status: string
  package_type: string
  review_type: string
  tags: Array<string>
  decisions_made: Array<string>
  open_questions: Array<string>
  handoff_note: string
  estimated_next_actor: string | null
  deliverables: Array<{ path: string; type: string }>
  parent_package_id: string | null
  child_package_ids: Array<string>
  dependencies: Array<string>
  context_diff_ref: string
  /** From 0 to 10. */
  significance: number
  topic: string | null
  artifact_type: string | null
  context_snapshot?: ContextSnapshot
  content_hash: string
  drift?: Drift
  /** Those of its decisions and questions that no longer stand. */
  closed?: Array<{ text: string; how: 'resolved' | 'retracted' | 'superseded' }>
  /** Set if it came from a Git remote. */
  shared?: { author: string; released: boolean }
}

/** Keeps a decision at the top of the brief. `item` is its id, or words that only it has. */
export declare function pin(root: string, item: string): Item

export interface PreservedPackage {
  id: string
  title: string
  handoff_note: string
  significance: number
  created_at: string
  topic: string | null
  artifact_type: string | null
  promoted: boolean
}

/** Removes nothing. If the conversation then grows, `forget` refuses until it has been previewed again. */
export declare function previewForget(root: string, sessionId: string): ForgetPreview

export interface Progress {
  /** Bytes of transcript read so far. */
  done: number
  total: number
}

/** Proposes that a conversation use another project's memory. Nothing changes until `confirmBind`. */
export declare function proposeBind(scope: string, projectPath: string): Binding

/** Handoff packages, newest first, each with the files that have changed since. `srelay pull` prints the same. */
export declare function pull<const O extends PullOptions = {}>(root: string, options?: O): O extends { id: string } ? Package : O extends { query: string } ? Array<FoundPackage> : O extends { latest: true } ? Package | null : Array<Package>

export interface PullOptions {
  /** One package, by its id or the start of it. */
  id?: string
  /** Only the newest. */
  latest?: boolean
  /** The packages that best match these words. */
  query?: string
  /** 20 by default, or 25 matches. */
  limit?: number
  /** Only up to this day or time, for paging back. */
  until?: string
  /** `false` leaves the automatic drafts out of a listing. */
  drafts?: boolean
  /** `false` spares a listing from looking at files. */
  drift?: boolean
}

export interface RankedFile {
  path: string
  metric: number | null
  note: string
}

/** Reads the transcripts again and makes the indexes and decisions anew, in place. Nothing is lost. */
export declare function rebuild(root: string): Rebuilt

export interface Rebuilt {
  /** In the library afterwards. */
  sessions: number
  messages: number
  /** Found in the transcripts. */
  newMessages: number
  warnings: Array<string>
}

/** Up to three earlier decisions that clearly bear on a prompt and are not in the brief, as text; usually `''`. */
export declare function recall(root: string, prompt: string, options?: RecallOptions | undefined | null): string

export interface RecallOptions {
  /** The conversation's id. With it, each decision is recalled only once. */
  scope?: string
  lang?: 'en' | 'zh'
}

/** Writes down a decision or a question, with secrets redacted. It is in the next brief. */
export declare function record(root: string, text: string, options?: RecordOptions | undefined | null): Recorded

export interface Recorded {
  id: string
  /** The note that holds it. */
  sessionId: string
}

export interface RecordOptions {
  /** `decision` by default. */
  kind?: 'decision' | 'negative' | 'question'
  /** Keep it at the top of the brief. */
  pinned?: boolean
  /** The id of a decision that this replaces, or of a question that it answers; or several. */
  supersedes?: string | Array<string>
  tags?: Array<string>
}

/** The conversations most like a given one. */
export declare function related(root: string, sessionId: string, options?: RelatedOptions | undefined | null): Array<Related>

export interface Related {
  sessionId: string
  sourceSessionId: string
  source: string
  title: string
  score: number
  /** The words, files and tags that it shares. */
  shared: Array<string>
}

export interface RelatedOptions {
  /** 5 by default. */
  limit?: number
}

/** Lets an imported conversation out of any quarantine and into the brief. Call it only at the person's word. */
export declare function release(root: string, sessionId: string): Released

/** `release` for all of them. It also trusts a library that came with the repository. */
export declare function releaseAll(root: string): Released

export interface Released {
  /** Conversations. */
  released: number
  /** A library that came with the repository is now trusted. */
  trustedLibrary: boolean
}

/** One run of `forget` or `archive`. */
export interface Removal {
  at: string
  mode: 'session' | 'note' | 'all' | 'archive' | 'hard'
  sessionIds: Array<string>
  messages: number
}

/** Undoes a `retract`, a `resolve` or a `supersedes`. */
export declare function reopen(root: string, item: string): Item

export interface Resolution {
  /**
   * `uninitialized`: the project has no library yet. `excluded`: nor does it get one unasked.
   * `dangling`: nothing says which project is meant.
   */
  status: 'resolved' | 'uninitialized' | 'excluded' | 'dangling'
  /** The project's folder; absent only when dangling. */
  root?: string
  via?: 'binding' | 'cwd' | 'env' | 'dsh-session' | 'registry'
  /** Projects to offer when dangling. */
  candidates: Array<string>
  /** Why the folder is excluded. */
  reason?: string
}

/** Closes an open question. It stays in the history. */
export declare function resolve(root: string, item: string, note?: string | undefined | null): Item

export interface ResolveOptions {
  /** The conversation's working directory. If given, no other project is ever chosen in its place. */
  cwd?: string
  /** The conversation's id, whose confirmed binding comes first. */
  scope?: string
}

/**
 * Which project a conversation belongs to: its binding, else its `cwd`, else `SRELAY_PROJECT_ROOT`, else DSH's one
 * recently active project, else the one registered project. It never guesses, and changes nothing.
 */
export declare function resolveProject(options?: ResolveOptions | undefined | null): Resolution

/** Takes a wrong decision out of the brief and the listing. It stays in the history. */
export declare function retract(root: string, item: string, note?: string | undefined | null): Item

/** A review that is active or suspended. */
export interface Review {
  id: string
  state: 'active' | 'suspended'
  /** Whose turn it is. */
  phase: 'human' | 'agent'
  /** How many turns the agent has begun. */
  turn: number
  createdAt: string
  baseCommit: string
  /** The commit of all that has been accepted. */
  reviewedCheckpoint: string
  /** The branch that it began on, such as `refs/heads/main`. */
  originRef?: string
}

/** Saves all files on a branch and ends the active review, whose whole id `session` must be. Ask the person first. */
export declare function reviewAbort(cwd: string, session: string): ReviewAborted

export interface ReviewAborted {
  /** Holds all the files. */
  branch: string
  returnedTo: string
  /** A folder with the files whose bytes Git converted on their way into the branch. */
  exactCopies?: string
}

/** What a host does about an event. It is empty when there is no active review. */
export interface ReviewAnswer {
  /** Text for the agent. */
  context?: string
  /** Text for the person. */
  notice?: string
  /** Why the prompt or the tool call must not go ahead. */
  block?: string
}

/** What the latest prompt sealed, what the person changed before it, what is pending, or all since the base. */
export declare function reviewDiff(cwd: string, kind: 'reviewed' | 'human' | 'pending' | 'session', options?: ReviewDiffOptions | undefined | null): string

export interface ReviewDiffOptions {
  nameOnly?: boolean
  /** End each name with NUL. Needs `nameOnly`. */
  null?: boolean
  /** How many lines changed in each file. */
  stat?: boolean
  /** Only these files and folders, taken literally from `cwd`. */
  paths?: Array<string>
}

/** Takes the turn back from an agent that was interrupted. What is staged stays staged. */
export declare function reviewEndInterruptedAgentTurn(cwd: string): void

/** Makes one commit of all that was accepted, on a new branch. Nothing may be unstaged. */
export declare function reviewFinish(cwd: string, options?: ReviewMessageOptions | undefined | null): ReviewFinished

export interface ReviewFinished {
  session: string
  branch: string
  commit: string
  /** Files that were once ignored, and are not in the commit. */
  leftAlone: Array<string>
  /** The id of the deposit, if the project has a library. */
  deposit?: string
  /** Why there is none although it has. */
  depositFailure?: string
}

/** Runs a Git command that only reads, such as `['log', '-3']`, and throws for any other. */
export declare function reviewGit(cwd: string, args: Array<string>): GitOutput

/** Tells the review of a host's event. `session-end` closes a turn as interrupted, so that what is staged stays. */
export declare function reviewHook(event: 'prompt-submit' | 'pre-tool-use' | 'agent-stop' | 'session-end', conversation: Conversation, tool?: ToolCall | undefined | null): ReviewAnswer

/** `reviewHook` off the JavaScript thread, for the events that run Git. */
export declare function reviewHookAsync(event: 'prompt-submit' | 'agent-stop' | 'session-end', conversation: Conversation): Promise<ReviewAnswer>

/** The worktree's reviews, oldest first. */
export declare function reviewList(cwd: string): Array<Review>

/** The message for a review's result commit, after setting it to `message` if that is given. */
export declare function reviewMessage(cwd: string, message?: string | undefined | null, session?: string | undefined | null): string | null

export interface ReviewMessageOptions {
  /** For the result commit. */
  message?: string
}

/** Saves the files on a branch, then undoes an interrupted operation or a stray commit. */
export declare function reviewRecover(cwd: string): ReviewRecovered

export interface ReviewRecovered {
  /** Holds the files as they were found. */
  branch: string
  /** The interrupted operation. */
  undone?: string
  /** Where `HEAD` had been moved to. */
  strayHead?: string
  /** The embedded repositories that are now left out of the review. */
  leftOut: Array<string>
  /** A folder with the files that had to make way. */
  exactCopies?: string
}

/** Takes a suspended review up again: the only one, or the one whose id begins with `session`. */
export declare function reviewResume(cwd: string, session?: string | undefined | null): Review

/** Begins a review in the worktree that holds `cwd`, which must be clean. */
export declare function reviewStart(cwd: string, options?: ReviewMessageOptions | undefined | null): Review

/** Where the worktree's review stands. */
export declare function reviewStatus(cwd: string): ReviewStatus

/** With no active review, every flag is false. */
export interface ReviewStatus {
  active: boolean
  /** The active review. */
  review?: Review
  /** The ids that `reviewResume` would take now. */
  suspendedSessions: Array<string>
  /** The files differ from the checkpoint. */
  pendingChanges: boolean
  /** The index differs from the checkpoint. */
  stagedApprovals: boolean
  /** The files differ from the index. */
  unstagedChanges: boolean
  /** The latest prompt sealed something. */
  newlyReviewed: boolean
  /** The person edited or discarded something before the latest prompt. */
  humanEdits: boolean
  /** Files that were once ignored, and so are left out unless they are staged. */
  leftAlone: Array<string>
}

/** Puts the active review aside, and returns to the branch that it began on. */
export declare function reviewSuspend(cwd: string): ReviewSuspended

export interface ReviewSuspended {
  session: string
  /** A branch's name, or a commit if the branch was not to be had. */
  returnedTo: string
}

/** Captures the chosen conversations, in any capture mode, then tags and confirms them. */
export declare function save(root: string, options: SaveOptions): Saved

export interface Saved {
  saved: number
  sessionIds: Array<string>
  newMessages: number
  /** Conversations kept out by an ignore rule or because they were forgotten. */
  blocked: number
  warnings: Array<string>
}

export interface SavedNote {
  sessionId: string
}

/** Keeps a note, which search finds like a conversation. */
export declare function saveNote(root: string, note: Note): SavedNote

/** At least one of `id` and `recent` must be given. A conversation must meet all that are. */
export interface SaveOptions {
  /** Part of the client's id for it, or the start of its `sessionId`. */
  id?: string
  /** Active since this date, or within days such as `7d`. */
  recent?: string
  source?: string
  tags?: Array<string>
  summary?: string
}

/** A standing filter on `search`, `list`, `history` and export. A conversation must meet every field that is given. */
export interface Scope {
  topics?: Array<string>
  tags?: Array<string>
  files?: Array<string>
  sources?: Array<string>
  sessionIds?: Array<string>
  since?: string
  until?: string
}

/** Finds conversations by words, a question or a `"quoted phrase"`, in any language. Any string is a valid query. */
export declare function search(root: string, query: string, options?: SearchOptions | undefined | null): SearchResult

export interface SearchOptions {
  /** Only from this client, such as `claude-code`, `codex`, `dsh` or `note`. */
  source?: string
  /** Only with this topic, or with it in the title. */
  topic?: string
  /** Only with this tag. */
  tag?: string
  /** Only conversations that touched or mentioned this file or folder. */
  file?: string
  /** Only from this day or time on, such as `2026-03-05` or `7d`. */
  since?: string
  /** Only up to and including this day or time. */
  until?: string
  /** 10 by default, and 20 for `history`. */
  limit?: number
  /**
   * For `search`. `auto`, the default, goes by meaning too if the project has semantic search on; `semantic`
   * also gives a notice if it has not.
   */
  mode?: 'auto' | 'keyword' | 'semantic'
}

export interface SearchResult {
  /** One a conversation, best first. */
  hits: Array<Hit>
  /** Whether meaning took part in the ranking. */
  semantic: boolean
  /** Why it did not, or did for some conversations only, and the cure. */
  notice?: string
}

/** Whether the project is searched by meaning too, and whether that works. */
export declare function semanticStatus(root: string): SemanticStatus

export interface SemanticStatus {
  /** `srelay semantic enable` turns it on. */
  enabled: boolean
  /** Its id on Hugging Face, or the folder that it came from. */
  model?: string
  passages: number
  /** Conversations that have text still to be embedded. */
  pending: number
  /** Why the model does not run, and the cure. */
  problem?: string
}

/** A conversation, or a note. */
export interface Session {
  sessionId: string
  /** The client's own id for it. */
  sourceSessionId: string
  source: string
  title: string
  messageCount: number
  /** ISO times in UTC. */
  createdAt: string
  lastEventAt: string
  /** SessionRelay's lifecycle: `active`, `pending_end` or `confirmed`. */
  state: string
  /** It holds the replies of a subagent, and nothing that the person said. */
  subagent: boolean
}

/** `srelay hook session-start` for a script. The folder is the host's project variable, else the working directory. */
export declare function sessionStartHook(host: 'zcode' | 'claude-code' | 'codex'): HookResponse

/** Chooses how much is captured: everything, only titles and counts, or nothing. */
export declare function setMode(root: string, mode: 'full' | 'meta' | 'off'): void

/** Replaces the project's scope, for every client; `null` removes it. Returns the new one. */
export declare function setScope(root: string, scope?: Scope | undefined | null): Scope | null

/** Fetches other people's packages. They stay out of the brief until released, unless the remote is trusted. */
export declare function sharePull(root: string, remote?: string | undefined | null): { remote: string; trusted: boolean; received: Array<{ id: string; title: string; author: string }>; rejected: Array<{ id: string; reason: string }> }

/** Sends your deposits that the Git remote lacks. */
export declare function sharePush(root: string, options?: SharePushOptions | undefined | null): { remote: string; pushed: Array<string> }

export interface SharePushOptions {
  /** One of the repository's Git remotes; `origin` by default. */
  remote?: string
  /** Only these packages. */
  ids?: Array<string>
  dryRun?: boolean
}

/** Lets all that has come or will come from the remote into the brief, or ends that. Call it only at a person's word. */
export declare function shareTrust(root: string, trusted: boolean, remote?: string | undefined | null): void

/** A conversation's messages. `sessionId` may be a unique start of the id, or the client's own id. */
export declare function show(root: string, sessionId: string, options?: ShowOptions | undefined | null): Shown

export interface Shown {
  session: Session
  messages: Array<Message>
  /** Some message in the range was left out or shortened. */
  truncated: boolean
  /** The `seq` to go on from, if messages were left out. */
  next?: number
}

export interface ShowOptions {
  /** The first and last `seq` to show, as `10:40`, `10:` or `:40`. */
  range?: string
  role?: 'user' | 'assistant'
  /** The most messages to return. */
  limit?: number
  /** The most text to return, in UTF-16 units; about 16 million by default. */
  maxChars?: number
}

export interface SnapshotFile {
  /** Relative to the project; `[redacted]` if sensitive; a pattern such as `src/*.ts` for a group. */
  path: string
  role: 'read' | 'edit' | 'write' | 'session-load' | 'plan' | 'reference'
  category: string
  lines: number | null
  why: string
  is_group?: boolean
  group_count?: number
}

/** Offsets into a snippet, as for `slice`. */
export interface Span {
  start: number
  end: number
}

/** Gives the conversation's folder a library, unless it is excluded, and catches up for about half a second at most. */
export declare function startConversationAsync(conversation: Conversation): Promise<CatchUp>

/** The project's local counts of events, by name. */
export declare function stats(root: string): Record<string, number>

/** Captures what is new in the project's conversations, from every client. */
export declare function sync(root: string, options?: SyncOptions | undefined | null): SyncResult

/** `sync`, off the JavaScript thread. */
export declare function syncAsync(root: string, options?: SyncOptions | undefined | null): Promise<SyncResult>

export interface SyncOptions {
  /** Only these clients, such as `['dsh']`. */
  sources?: Array<string>
  /** Stop after about this long, newest conversations first; see `complete` in the result. */
  budgetMs?: number
  /** Called by `syncAsync` as it goes. What it throws is ignored. */
  onProgress?: (progress: Progress) => void
}

export interface SyncResult {
  newSessions: number
  newMessages: number
  /** Lines that were damaged or over the size limit, and so were skipped. */
  badLines: number
  /** Each names a file and what was wrong with it. */
  warnings: Array<string>
  /** Conversations kept out by an ignore rule or because they were forgotten. */
  blocked: number
  /** `false` if `budgetMs` ran out first. */
  complete: boolean
}

/** Who has sent conversations, and the latest exports and imports. */
export declare function team(root: string): Team

export interface Team {
  /** The name that exports bear. */
  author?: string
  ownSessions: number
  /** The number of imported conversations, by sender. */
  senders: Record<string, number>
  /** The last 20, newest first. */
  transfers: Array<Transfer>
}

export interface Tool {
  name: string
  description: string
  /** The JSON Schema of its arguments. */
  parameters: { type: 'object'; properties: Record<string, Record<string, unknown>>; required: Array<string> }
}

export interface ToolCall {
  name: string
  input?: unknown
}

/** Who is calling. Nothing in it may come from the model. */
export interface ToolContext {
  /** The conversation's working directory. */
  cwd?: string
  /** The conversation's id, which a binding follows. */
  scope?: string
  /** The `token` of the question that the person has just accepted. */
  confirmed?: string
}

export interface ToolResult {
  ok: boolean
  /** Plain text or JSON, for the model. */
  payload?: string | Record<string, unknown>
  /** What was wrong and how to correct it, for the model. */
  error?: string
  /** Nothing was done. Ask the person and, if they accept, call again with `confirmed` set to its `token`. */
  confirm?: Confirm
}

/** The tools to offer to an agent. */
export declare function tools(options?: ToolsOptions | undefined | null): Array<Tool>

export interface ToolsOptions {
  /** Only the tools meant for this host; all by default. */
  host?: 'dsh' | 'mcp'
}

export interface Transfer {
  kind: 'export' | 'import'
  file: string
  from?: string
  sessionIds: Array<string>
  at: string
}

/** Ends the conversation's confirmed binding, and says whether it had one. */
export declare function unbind(scope: string): boolean

/** Lets a pinned decision age like any other. */
export declare function unpin(root: string, item: string): Item

/** The questions that were put off or never answered, newest first. */
export declare function unresolved(root: string, options?: ItemOptions | undefined | null): Array<Item>

/** What is being kept out of the brief; `null` if nothing. */
export declare function withheld(root: string): Withheld | null

export interface Withheld {
  /** The library came with the repository, so all of it is withheld. */
  isForeign: boolean
  /** Imported conversations that are not released. */
  unreleased: number
  /** How many of those are in quarantine. */
  quarantined: number
  /** The cause and the cure, in one line. */
  notice: string
}
