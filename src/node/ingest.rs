use std::path::Path;

use napi_derive::napi;
use serde_json::Value;

use super::{Result, call};
use crate::capture;

#[napi(object, object_from_js = false)]
pub struct IngestResult {
    /// Absent if the library does not hold the conversation.
    pub session_id: Option<String>,
    /// With `off` nothing is stored, and with `meta` no text.
    #[napi(ts_type = "'full' | 'meta' | 'off'")]
    pub mode: String,
    pub new_sessions: u32,
    pub new_messages: u32,
    /// 1 if an ignore rule or `forget` keeps the conversation out.
    pub blocked: u32,
    pub warnings: Vec<String>,
}

/// Stores a conversation from a client that `sync` does not know. Give all of it again, or only its new messages:
/// nothing is stored twice. A message whose `id` is known replaces the earlier text.
#[napi(
    ts_args_type = "root: string, conversation: ({ id: string } | { sourceSessionId: string } | { sessionId: string }) & { source: string; title?: string; createdAt?: string | number; messages: Array<{ role: 'user' | 'assistant' | 'system' | 'tool'; content: string | Array<{ text?: string }>; id?: string | number; createdAt?: string | number }> }"
)]
pub fn ingest(root: String, conversation: Value) -> Result<IngestResult> {
    let capture::Ingested { session_id, mode, new_sessions, new_messages, blocked, warnings } =
        call(|| capture::ingest(Path::new(&root), &conversation))?;
    Ok(IngestResult { session_id, mode: mode.into(), new_sessions, new_messages, blocked, warnings })
}
