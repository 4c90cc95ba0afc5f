-- What we attach to SessionRelay's tables. The triggers tell us what it changed, so they are plain SQL. They avoid
-- upserts, since the conflict policy of the statement that fires a trigger overrides those inside it.

CREATE INDEX srelay_sessions_recent ON sessions (coalesce(last_event_at, created_at));

CREATE TRIGGER srelay_message_added AFTER INSERT ON messages BEGIN
  UPDATE srelay_stale SET from_seq = min(from_seq, new.seq_num) WHERE session_id = new.session_id;
  INSERT INTO srelay_stale SELECT new.session_id, new.seq_num
  WHERE NOT EXISTS (SELECT 1 FROM srelay_stale WHERE session_id = new.session_id);
END;

CREATE TRIGGER srelay_message_changed AFTER UPDATE OF content, role, seq_num ON messages BEGIN
  UPDATE srelay_stale SET from_seq = min(from_seq, -1) WHERE session_id = new.session_id;
  INSERT INTO srelay_stale SELECT new.session_id, -1
  WHERE NOT EXISTS (SELECT 1 FROM srelay_stale WHERE session_id = new.session_id);
END;

CREATE TRIGGER srelay_message_removed AFTER DELETE ON messages BEGIN
  UPDATE srelay_stale SET from_seq = min(from_seq, -1) WHERE session_id = old.session_id;
  INSERT INTO srelay_stale SELECT old.session_id, -1
  WHERE NOT EXISTS (SELECT 1 FROM srelay_stale WHERE session_id = old.session_id);
END;

CREATE TRIGGER srelay_session_added AFTER INSERT ON sessions BEGIN
  UPDATE srelay_stale SET from_seq = min(from_seq, -1) WHERE session_id = new.id;
  INSERT INTO srelay_stale SELECT new.id, -1
  WHERE NOT EXISTS (SELECT 1 FROM srelay_stale WHERE session_id = new.id);
END;

CREATE TRIGGER srelay_session_changed AFTER UPDATE OF title, user_tags, user_summary ON sessions
WHEN (new.title, new.user_tags, new.user_summary) IS NOT (old.title, old.user_tags, old.user_summary) BEGIN
  UPDATE srelay_stale SET from_seq = min(from_seq, -1) WHERE session_id = new.id;
  INSERT INTO srelay_stale SELECT new.id, -1
  WHERE NOT EXISTS (SELECT 1 FROM srelay_stale WHERE session_id = new.id);
END;
