-- With these, the totals need no session's row to be read.
CREATE INDEX srelay_sessions_imported ON sessions (origin) WHERE origin = 'imported';
CREATE INDEX srelay_sessions_counted ON sessions (state, source, message_count);
