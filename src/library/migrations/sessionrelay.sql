-- SessionRelay's schema at user_version 5. Running it on any older version adds what is missing.
-- Column order matters: both programs write these tables.

CREATE TABLE IF NOT EXISTS sessions (
  id TEXT PRIMARY KEY, source TEXT NOT NULL, source_session_id TEXT NOT NULL, project_id TEXT NOT NULL,
  origin TEXT NOT NULL DEFAULT 'auto', state TEXT NOT NULL DEFAULT 'active', git_branch TEXT, title TEXT,
  created_at TEXT NOT NULL, last_event_at TEXT, confirmed_at TEXT, pending_at TEXT,
  message_count INTEGER NOT NULL DEFAULT 0,
  files_mentioned TEXT, topics TEXT, decisions TEXT, key_questions TEXT, code_changes TEXT,
  summary_rule TEXT, summary_ai TEXT, user_summary TEXT, user_tags TEXT,
  author TEXT, imported_from TEXT, origin_project TEXT, content_hash TEXT,
  source_file TEXT, synced_at TEXT, meta_text TEXT, cleanup_at TEXT, original_message_count INTEGER DEFAULT 0
);
CREATE TABLE IF NOT EXISTS messages (
  id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  role TEXT NOT NULL, content TEXT NOT NULL, search_text TEXT, seq_num INTEGER NOT NULL, created_at TEXT
);
CREATE TABLE IF NOT EXISTS session_links (
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  linked_session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  kind TEXT NOT NULL DEFAULT 'pinned', created_at TEXT NOT NULL, PRIMARY KEY (session_id, linked_session_id, kind)
);
CREATE TABLE IF NOT EXISTS source_files (
  source TEXT NOT NULL, file_path TEXT NOT NULL, cursor TEXT, file_hash TEXT, line_count INTEGER,
  bad_lines INTEGER NOT NULL DEFAULT 0, suspect INTEGER NOT NULL DEFAULT 0, last_seen TEXT NOT NULL,
  deleted INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (source, file_path)
);
CREATE TABLE IF NOT EXISTS scope_log (
  id INTEGER PRIMARY KEY AUTOINCREMENT, action TEXT NOT NULL, predicate TEXT NOT NULL, issued_by TEXT,
  created_at TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS transfer_log (
  id INTEGER PRIMARY KEY AUTOINCREMENT, type TEXT NOT NULL, file_path TEXT NOT NULL, from_user TEXT, to_user TEXT,
  session_ids TEXT, created_at TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS cleanup_log (
  id INTEGER PRIMARY KEY AUTOINCREMENT, triggered_by TEXT NOT NULL, mode TEXT NOT NULL, criteria TEXT NOT NULL,
  sessions_affected INTEGER NOT NULL, sessions_skipped INTEGER NOT NULL, bytes_freed INTEGER NOT NULL,
  created_at TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS cleanup_detail (
  cleanup_log_id INTEGER NOT NULL REFERENCES cleanup_log (id) ON DELETE CASCADE, session_id TEXT NOT NULL, title TEXT,
  source TEXT NOT NULL, message_count INTEGER NOT NULL, decision_count INTEGER NOT NULL, created_at TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS forget_tombstones (
  source TEXT NOT NULL, source_session_id TEXT NOT NULL, forgot_at TEXT NOT NULL,
  PRIMARY KEY (source, source_session_id)
);
CREATE TABLE IF NOT EXISTS forget_log (
  id INTEGER PRIMARY KEY AUTOINCREMENT, triggered_by TEXT NOT NULL, mode TEXT NOT NULL, criteria TEXT NOT NULL,
  sessions_affected INTEGER NOT NULL, messages_affected INTEGER NOT NULL, created_at TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS forget_detail (
  forget_log_id INTEGER NOT NULL REFERENCES forget_log (id) ON DELETE CASCADE, session_id TEXT NOT NULL, title TEXT,
  source TEXT, message_count INTEGER, created_at TEXT
);
CREATE TABLE IF NOT EXISTS session_vectors (
  session_id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE, model TEXT NOT NULL, dim INTEGER NOT NULL,
  vec BLOB NOT NULL, embedded_at TEXT NOT NULL
);

CREATE UNIQUE INDEX IF NOT EXISTS ux_sessions_src ON sessions (source, source_session_id);
CREATE INDEX IF NOT EXISTS idx_sessions_project ON sessions (project_id);
CREATE INDEX IF NOT EXISTS idx_sessions_state ON sessions (state);
CREATE INDEX IF NOT EXISTS idx_sessions_created ON sessions (created_at);
CREATE INDEX IF NOT EXISTS idx_sessions_author ON sessions (author);
CREATE UNIQUE INDEX IF NOT EXISTS ux_messages_session_seq ON messages (session_id, seq_num);
CREATE INDEX IF NOT EXISTS idx_cleanup_detail_log ON cleanup_detail (cleanup_log_id);
CREATE INDEX IF NOT EXISTS idx_cleanup_detail_session ON cleanup_detail (session_id);
CREATE INDEX IF NOT EXISTS idx_forget_detail_log ON forget_detail (forget_log_id);
CREATE INDEX IF NOT EXISTS idx_session_vectors_model ON session_vectors (model);

CREATE VIRTUAL TABLE IF NOT EXISTS messages_fts USING fts5 (search_text, content = 'messages', content_rowid = 'id');
CREATE TRIGGER IF NOT EXISTS messages_fts_ai AFTER INSERT ON messages BEGIN
  INSERT INTO messages_fts (rowid, search_text) VALUES (new.id, new.search_text);
END;
CREATE TRIGGER IF NOT EXISTS messages_fts_ad AFTER DELETE ON messages BEGIN
  INSERT INTO messages_fts (messages_fts, rowid, search_text) VALUES ('delete', old.id, old.search_text);
END;
CREATE TRIGGER IF NOT EXISTS messages_fts_au AFTER UPDATE OF search_text ON messages BEGIN
  INSERT INTO messages_fts (messages_fts, rowid, search_text) VALUES ('delete', old.id, old.search_text);
  INSERT INTO messages_fts (rowid, search_text) VALUES (new.id, new.search_text);
END;

CREATE VIRTUAL TABLE IF NOT EXISTS sessions_fts USING fts5 (meta_text, content = 'sessions', content_rowid = 'rowid');
CREATE TRIGGER IF NOT EXISTS sessions_fts_ai AFTER INSERT ON sessions BEGIN
  INSERT INTO sessions_fts (rowid, meta_text) VALUES (new.rowid, new.meta_text);
END;
CREATE TRIGGER IF NOT EXISTS sessions_fts_ad AFTER DELETE ON sessions BEGIN
  INSERT INTO sessions_fts (sessions_fts, rowid, meta_text) VALUES ('delete', old.rowid, old.meta_text);
END;
CREATE TRIGGER IF NOT EXISTS sessions_fts_au AFTER UPDATE OF meta_text ON sessions BEGIN
  INSERT INTO sessions_fts (sessions_fts, rowid, meta_text) VALUES ('delete', old.rowid, old.meta_text);
  INSERT INTO sessions_fts (rowid, meta_text) VALUES (new.rowid, new.meta_text);
END;
