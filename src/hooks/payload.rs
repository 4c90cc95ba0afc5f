//! What a host tells a hook.

use std::collections::HashMap;
use std::io::Read;
use std::path::PathBuf;

use serde_json::value::RawValue;

use crate::install::Host;
use crate::project::Places;
use crate::{Error, Result, text};

/// `doctor` sets this key to see a wired hook answer without creating or capturing anything.
pub const PROBE_KEY: &str = "srelay_probe";

#[derive(Debug, Default)]
pub struct Payload {
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub prompt: String,
    pub tool_name: String,
    pub tool_input: Option<Box<RawValue>>,
    pub is_subagent: bool,
    /// The conversation is starting again from a summary.
    pub is_compacted: bool,
    pub is_probe: bool,
}

impl Payload {
    /// Empty input is an empty payload. A field of the wrong type counts as absent, and spoils no other.
    pub fn read(input: impl Read, host: Option<Host>) -> Result<Self> {
        let most_mib = if host == Some(Host::Kiro) { 4 } else { 16 };
        let bad = |reason: String| Error::BadInput(format!("the hook's input is not a JSON object: {reason}"));
        let mut bytes = Vec::new();
        input.take((most_mib << 20) + 1).read_to_end(&mut bytes).map_err(|error| bad(error.to_string()))?;
        if bytes.len() as u64 > most_mib << 20 {
            return Err(Error::BadInput(format!("the hook's input is over {most_mib} MiB")));
        }
        let json = text::decode(&bytes);
        if json.trim().is_empty() {
            return Ok(Self::default());
        }
        let fields: HashMap<String, &RawValue> = serde_json::from_str(&json).map_err(|error| bad(error.to_string()))?;
        let string = |names: &[&str]| {
            let strings = names.iter().filter_map(|name| serde_json::from_str::<String>(fields.get(*name)?.get()).ok());
            strings.into_iter().find(|value| !value.trim().is_empty())
        };
        Ok(Self {
            session_id: string(&["session_id", "sessionId"]),
            cwd: string(&["cwd"]).map(PathBuf::from),
            prompt: string(&["prompt", "user_prompt"]).unwrap_or_default(),
            tool_name: string(&["tool_name", "toolName"]).unwrap_or_default(),
            tool_input: fields.get("tool_input").or(fields.get("toolInput")).map(|&input| input.to_owned()),
            is_subagent: string(&["agent_id", "agentId"]).is_some(),
            is_compacted: string(&["source"]).is_some_and(|source| source == "compact"),
            is_probe: fields.contains_key(PROBE_KEY),
        })
    }

    /// The conversation's folder, if the host has named it. A host that was started from inside another inherits
    /// that one's variable, so only a host's own variables count.
    pub fn folder(&self, places: &Places, host: Option<Host>) -> Option<PathBuf> {
        let variables: &[&str] = match host {
            None | Some(Host::Zcode) => &["ZCODE_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
            Some(Host::ClaudeCode) => &["CLAUDE_PROJECT_DIR"],
            Some(Host::Codex | Host::Dsh | Host::Kiro) => &[],
        };
        self.cwd.clone().or_else(|| variables.iter().find_map(|name| places.variable(name)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_bad_field_spoils_no_other() {
        let input = "\u{feff}{\"session_id\": 7, \"sessionId\": \"s\", \"note\": \"\\ud83d\", \"cwd\": \"/项目\"}\r\n";
        let payload = Payload::read(input.as_bytes(), None).unwrap();
        assert_eq!((payload.session_id.unwrap(), payload.cwd.unwrap()), ("s".into(), "/项目".into()));
    }

    #[test]
    fn endless_input_is_refused() {
        assert!(Payload::read(std::io::repeat(b' '), None).unwrap_err().to_string().contains("16 MiB"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_prompt_arrives_as_typed_and_any_cut_is_an_error(prompt in "x\\PC*", cut in 1usize..200) {
            let input = serde_json::json!({ "prompt": prompt }).to_string().into_bytes();
            prop_assert_eq!(Payload::read(&input[..], None).unwrap().prompt, prompt);
            prop_assert!(Payload::read(&input[..cut.min(input.len() - 1)], None).is_err());
        }
    }
}
