//! The hosts that srelay is wired into, and the moments at which they call it.

use std::str::FromStr;

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Dsh,
    Zcode,
    ClaudeCode,
    Codex,
    /// For review only.
    Kiro,
}

impl Host {
    pub const ALL: [Self; 5] = [Self::Dsh, Self::Zcode, Self::ClaudeCode, Self::Codex, Self::Kiro];

    /// As typed in a command. Its transcripts' source has the same name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dsh => "dsh",
            Self::Zcode => "zcode",
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Kiro => "kiro",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Dsh => "DSH",
            Self::Zcode => "ZCode",
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Kiro => "Kiro",
        }
    }
}

impl FromStr for Host {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let name = if name.eq_ignore_ascii_case("claude") { "claude-code" } else { name };
        crate::choice("host", name, &Self::ALL.map(|host| (host.name(), host)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    SessionStart,
    PromptSubmit,
    AgentStop,
    SessionEnd,
    PreToolUse,
}

impl Event {
    pub const ALL: [Self; 5] =
        [Self::SessionStart, Self::PromptSubmit, Self::AgentStop, Self::SessionEnd, Self::PreToolUse];

    /// As typed after `srelay hook`.
    pub fn name(self) -> &'static str {
        match self {
            Self::SessionStart => "session-start",
            Self::PromptSubmit => "prompt-submit",
            Self::AgentStop => "agent-stop",
            Self::SessionEnd => "session-end",
            Self::PreToolUse => "pre-tool-use",
        }
    }

    /// The hosts' own name for it.
    pub fn trigger(self) -> &'static str {
        match self {
            Self::SessionStart => "SessionStart",
            Self::PromptSubmit => "UserPromptSubmit",
            Self::AgentStop => "Stop",
            Self::SessionEnd => "SessionEnd",
            Self::PreToolUse => "PreToolUse",
        }
    }

    /// ZCode has no end event, and one that it does not know can void its whole settings file.
    pub fn of(host: Host) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |event| {
            !matches!((host, event), (Host::Zcode | Host::Kiro, Self::SessionEnd) | (Host::Kiro, Self::SessionStart))
        })
    }

    /// Codex allows no more than three seconds at the end.
    pub(super) fn timeout_seconds(self) -> u64 {
        if self == Self::SessionEnd { 3 } else { 20 }
    }
}

impl FromStr for Event {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        crate::choice("hook event", name, &Self::ALL.map(|event| (event.name(), event)))
    }
}
