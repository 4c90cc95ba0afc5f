//! What an agent is told.

/// For a conversation's first turn. It needs no skill file beside it.
pub const FULL: &str = "\
[Agent-Session-Relay active]

A person is reviewing your work in this workspace by Git staging. With each of
their prompts, the hunks that they have staged join the reviewed checkpoint.
Everything else, new files too, is still pending.

- The reviewed checkpoint is accepted but editable: change it when the task
  calls for that, and the change is pending again.
- Human edits and discards are guidance, not immutable code.

Do not invoke Git directly, not even to look. Leave your changes unstaged.
Lifecycle commands (`srelay review ...`) belong to the human. To inspect, use:

  srelay agent status          the session, as JSON
  srelay agent diff reviewed   the hunks accepted with this prompt
  srelay agent diff human      what the human edited or discarded since you stopped
  srelay agent diff pending    all that is not accepted yet, as it is now
  srelay agent diff session    everything since the review began
  srelay agent git <args>      read-only Git, such as log, show or blame

Each diff takes `--name-only` or `--stat`, and `-- <path>...` relative to the
current directory. `reviewed` and `human` stay fixed during your turn. Commits
and refs that srelay made are bookkeeping, not project history.
";

pub const REMINDER: &str = "\
[Agent-Session-Relay active]
Do not invoke Git directly; leave your changes unstaged, and `srelay review` to the human.
Inspect with `srelay agent status`, `srelay agent diff reviewed|human|pending|session` or `srelay agent git <args>`.
";

/// Follows the reason for a denial.
pub const INSTEAD: &str = "Agent-Session-Relay is active: direct Git commands, even to look, and the human's lifecycle \
    commands are blocked. Use `srelay agent status`, `srelay agent diff reviewed`, `srelay agent diff human` or \
    `srelay agent diff pending` (with --name-only, --stat or -- paths), or `srelay agent git <args>` for read-only Git.";

/// `host` is how the conversation that has the turn is called, such as `Kiro` or `agent`.
pub fn cut_in(host: &str) -> String {
    format!(
        "Another {host} conversation owns the open agent turn, and this is a different {host} conversation. Wait for \
         it to stop, or if it was interrupted run `srelay review end-interrupted-agent-turn` in a terminal."
    )
}
