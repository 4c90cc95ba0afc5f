-- What we attach to SessionRelay's tables. The triggers tell us what it changed, so they are plain SQL. They avoid
-- upserts, since the conflict policy of the statement that fires a trigger overrides those inside it.

CREATE INDEX srelay_sessions_recent ON sessions (coalesce(last_event_at, created_at));
CREATE INDEX srelay_sessions_pending ON sessions (pending_at) WHERE pending_at IS NOT NULL;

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

-- These two are on a table of ours, but a temporary copy of it needs none.
CREATE TRIGGER srelay_package_added AFTER INSERT ON srelay_packages WHEN NOT new.is_draft BEGIN
  INSERT INTO srelay_package_days VALUES (substr(new.at, 1, 10), new.kind, new.topic, 1)
  ON CONFLICT DO UPDATE SET count = count + 1;
END;

CREATE TRIGGER srelay_package_removed AFTER DELETE ON srelay_packages WHEN NOT old.is_draft BEGIN
  UPDATE srelay_package_days SET count = count - 1 WHERE (day, kind, topic) = (substr(old.at, 1, 10), old.kind, old.topic);
  DELETE FROM srelay_package_days WHERE day = substr(old.at, 1, 10) AND count <= 0;
END;
