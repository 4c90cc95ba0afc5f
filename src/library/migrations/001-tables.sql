-- Our tables. A read-only library gets temporary copies of these, so nothing here may touch SessionRelay's.

CREATE TABLE srelay_meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- How far each transcript has been read. `size` and `stamp` tell an unchanged one without opening it.
CREATE TABLE srelay_cursors (
  source TEXT NOT NULL, locator TEXT NOT NULL, size INTEGER NOT NULL, stamp INTEGER NOT NULL, state TEXT NOT NULL,
  PRIMARY KEY (source, locator)
) WITHOUT ROWID;

-- A digest of each message and tool call ever captured, and where it went. It outlives its session, so that a fork
-- or a second reading cannot bring back what was archived or forgotten.
CREATE TABLE srelay_seen (key INTEGER PRIMARY KEY, session INTEGER NOT NULL, seq INTEGER NOT NULL);

CREATE TABLE srelay_subagents (
  session_id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE, parent_id TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX srelay_subagents_parent ON srelay_subagents (parent_id);

CREATE TABLE srelay_touches (
  id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  seq INTEGER NOT NULL, path TEXT NOT NULL, action TEXT NOT NULL
);
CREATE INDEX srelay_touches_session ON srelay_touches (session_id);

-- Decisions and open questions. `origin` is extracted, recorded or inherited (from `sessions.decisions`);
-- `closed` is retracted, resolved or superseded.
CREATE TABLE srelay_items (
  id TEXT PRIMARY KEY, session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE, seq INTEGER NOT NULL,
  kind TEXT NOT NULL, text TEXT NOT NULL, at TEXT NOT NULL, fold INTEGER NOT NULL, origin TEXT NOT NULL,
  pinned INTEGER NOT NULL DEFAULT 0, closed TEXT, closed_at TEXT, closed_by TEXT
);
CREATE INDEX srelay_items_session ON srelay_items (session_id, seq);
CREATE INDEX srelay_items_listing ON srelay_items (kind = 'question', pinned, at, seq) WHERE closed IS NULL;
CREATE INDEX srelay_items_closed ON srelay_items (fold, at) WHERE closed IS NOT NULL;

-- Imported sessions. `admitted` to the brief by the person; `digest` of the package's entry; `held`, that entry while
-- it is in quarantine.
CREATE TABLE srelay_imports (
  session_id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE, admitted INTEGER NOT NULL, digest INTEGER,
  held TEXT
);

-- Sessions whose index and items are behind. `from_seq` is the first message that changed; -1 means all of them.
CREATE TABLE srelay_stale (session_id TEXT PRIMARY KEY, from_seq INTEGER NOT NULL) WITHOUT ROWID;

-- A session as the index knows it. An id is never reused, so postings whose document is gone are simply dead.
CREATE TABLE srelay_documents (
  id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL UNIQUE REFERENCES sessions (id) ON DELETE CASCADE,
  last_seq INTEGER NOT NULL, last_touch INTEGER NOT NULL, first_ms INTEGER NOT NULL, last_ms INTEGER NOT NULL,
  is_subagent INTEGER NOT NULL, chinese_lead INTEGER NOT NULL, length INTEGER NOT NULL, lengths BLOB NOT NULL
);
CREATE INDEX srelay_documents_recent ON srelay_documents (last_ms, chinese_lead);

CREATE TABLE srelay_segments (id INTEGER PRIMARY KEY, bytes INTEGER NOT NULL);
CREATE TABLE srelay_blocks (
  segment INTEGER NOT NULL, last_term BLOB NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL
);
CREATE UNIQUE INDEX srelay_blocks_term ON srelay_blocks (segment, last_term);

-- Handoff packages. A deposited one has a session of its own, which holds its text and items. A draft has none, and
-- goes with its conversation's. `note` and `key_files` come before the large columns because the brief reads them.
CREATE TABLE srelay_packages (
  id TEXT NOT NULL UNIQUE, session_id TEXT REFERENCES sessions (id) ON DELETE CASCADE, is_draft INTEGER NOT NULL,
  conversation TEXT NOT NULL, at TEXT NOT NULL, status TEXT NOT NULL, significance INTEGER NOT NULL,
  kind TEXT NOT NULL, topic TEXT NOT NULL, author TEXT, remote TEXT, note TEXT NOT NULL, key_files TEXT NOT NULL,
  hash TEXT NOT NULL, manifest TEXT NOT NULL, seen TEXT NOT NULL
);
CREATE INDEX srelay_packages_session ON srelay_packages (session_id);
CREATE INDEX srelay_packages_recent ON srelay_packages (at);
CREATE INDEX srelay_packages_deposited ON srelay_packages (at) WHERE NOT is_draft;
CREATE INDEX srelay_packages_noted ON srelay_packages (at) WHERE note <> '';
CREATE INDEX srelay_packages_seen ON srelay_packages (is_draft, at) WHERE key_files <> '';
CREATE INDEX srelay_packages_status ON srelay_packages (status);
CREATE INDEX srelay_packages_conversation ON srelay_packages (conversation, is_draft, at) WHERE remote IS NULL;
CREATE INDEX srelay_packages_day ON srelay_packages (substr(at, 1, 10), significance, at) WHERE NOT is_draft;

-- How many deposits each day had, kept by triggers, so that an orientation need not count them.
CREATE TABLE srelay_package_days (
  day TEXT NOT NULL, kind TEXT NOT NULL, topic TEXT NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (day, kind, topic)
) WITHOUT ROWID;

CREATE TABLE srelay_facts (
  id TEXT NOT NULL UNIQUE, subject TEXT NOT NULL, relation TEXT NOT NULL, object TEXT NOT NULL,
  valid_from TEXT NOT NULL, ended_at TEXT, source_package_id TEXT, by_type TEXT NOT NULL, by_id TEXT NOT NULL
);
CREATE UNIQUE INDEX srelay_facts_current ON srelay_facts (subject, relation) WHERE ended_at IS NULL;
CREATE INDEX srelay_facts_recent ON srelay_facts (valid_from);

INSERT INTO srelay_stale SELECT id, -1 FROM sessions;
