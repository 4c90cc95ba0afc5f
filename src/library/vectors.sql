-- Semantic search's vectors. They exist only while it is on and follow from the messages, so they are no part of the
-- library's format version. The keys and triggers remove them whichever program deletes or changes a message.

-- `document` and `last_seq` are the index's at the time that all of the session was embedded. `signs` has one bit for
-- each value of each passage's vector, so that a first, rough search reads an eighth of the bytes.
CREATE TABLE IF NOT EXISTS srelay_embedded (
  session_id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE, document INTEGER, last_seq INTEGER,
  signs BLOB NOT NULL, UNIQUE (document, last_seq)
);

-- `seq` and `start` (in bytes) are where the passage's longest piece begins; `digest` is of its text.
CREATE TABLE IF NOT EXISTS srelay_passages (
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE, number INTEGER NOT NULL, seq INTEGER NOT NULL,
  start INTEGER NOT NULL, digest INTEGER NOT NULL, vector BLOB NOT NULL, PRIMARY KEY (session_id, number)
);

CREATE TRIGGER IF NOT EXISTS srelay_vectors_changed AFTER UPDATE OF content, seq_num ON messages BEGIN
  DELETE FROM srelay_embedded WHERE session_id = old.session_id;
  DELETE FROM srelay_passages WHERE session_id = old.session_id;
END;

CREATE TRIGGER IF NOT EXISTS srelay_vectors_removed AFTER DELETE ON messages BEGIN
  DELETE FROM srelay_embedded WHERE session_id = old.session_id;
  DELETE FROM srelay_passages WHERE session_id = old.session_id;
END;
