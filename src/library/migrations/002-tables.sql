-- The index gains terms for paths, so it is made anew.
DELETE FROM srelay_blocks;
DELETE FROM srelay_segments;
DELETE FROM srelay_documents;
INSERT OR REPLACE INTO srelay_stale SELECT id, -1 FROM sessions;

-- Every sync compares all the stamps, which are a quarter of a cursor's bytes.
CREATE INDEX srelay_cursors_stamps ON srelay_cursors (source, size, stamp);
CREATE INDEX srelay_cursors_blocked ON srelay_cursors (source) WHERE instr(state, '"blocked":true');
