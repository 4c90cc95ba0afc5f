//! The TypeScript types of handoff packages. They cross into JavaScript as the JSON that the command line prints,
//! so these only declare.

use std::collections::HashMap;

use napi_derive::napi;
use serde_json::Value;

#[napi(object, object_from_js = false, object_to_js = false)]
pub struct SnapshotFile {
    /// Relative to the project; `[redacted]` if sensitive; a pattern such as `src/*.ts` for a group.
    pub path: String,
    #[napi(ts_type = "'read' | 'edit' | 'write' | 'session-load' | 'plan' | 'reference'")]
    pub role: String,
    pub category: String,
    #[napi(ts_type = "number | null")]
    pub lines: u32,
    pub why: String,
    #[napi(js_name = "is_group")]
    pub is_group: Option<bool>,
    #[napi(js_name = "group_count")]
    pub group_count: Option<u32>,
}

#[napi(object, object_from_js = false, object_to_js = false)]
pub struct RankedFile {
    pub path: String,
    #[napi(ts_type = "number | null")]
    pub metric: u32,
    pub note: String,
}

/// The files that an agent had in view: paths, never contents.
#[napi(object, object_from_js = false, object_to_js = false)]
pub struct ContextSnapshot {
    #[napi(
        js_name = "session_shape",
        ts_type = "{ files: number; lines: number; dominant_categories: Array<string> }"
    )]
    pub session_shape: Value,
    pub files: Vec<SnapshotFile>,
    #[napi(ts_type = "Record<'biggest' | 'most_touched' | 'stale', Array<RankedFile>>")]
    pub heavyweights: Value,
    /// Lines in each category.
    #[napi(js_name = "category_totals")]
    pub category_totals: HashMap<String, u32>,
}

/// The files of a package that are no longer as its author saw them.
#[napi(object, object_from_js = false, object_to_js = false)]
pub struct Drift {
    pub changed: Vec<String>,
    pub gone: Vec<String>,
}

/// A handoff package. The fields after `context_snapshot` are no part of it, and so not hashed.
#[napi(object, object_from_js = false, object_to_js = false)]
pub struct Package {
    #[napi(js_name = "package_id")]
    pub package_id: String,
    #[napi(js_name = "project_id")]
    pub project_id: String,
    #[napi(js_name = "relay_version")]
    pub relay_version: String,
    #[napi(js_name = "created_at")]
    pub created_at: String,
    #[napi(js_name = "created_by", ts_type = "{ id: string; type: 'human' | 'agent' | 'script'; session_id: string }")]
    pub created_by: Value,
    pub title: String,
    pub description: String,
    pub status: String,
    #[napi(js_name = "package_type")]
    pub package_type: String,
    #[napi(js_name = "review_type")]
    pub review_type: String,
    pub tags: Vec<String>,
    #[napi(js_name = "decisions_made")]
    pub decisions_made: Vec<String>,
    #[napi(js_name = "open_questions")]
    pub open_questions: Vec<String>,
    #[napi(js_name = "handoff_note")]
    pub handoff_note: String,
    #[napi(js_name = "estimated_next_actor", ts_type = "string | null")]
    pub estimated_next_actor: String,
    #[napi(ts_type = "Array<{ path: string; type: string }>")]
    pub deliverables: Value,
    #[napi(js_name = "parent_package_id", ts_type = "string | null")]
    pub parent_package_id: String,
    #[napi(js_name = "child_package_ids")]
    pub child_package_ids: Vec<String>,
    pub dependencies: Vec<String>,
    #[napi(js_name = "context_diff_ref")]
    pub context_diff_ref: String,
    /// From 0 to 10.
    pub significance: u32,
    #[napi(ts_type = "string | null")]
    pub topic: String,
    #[napi(js_name = "artifact_type", ts_type = "string | null")]
    pub artifact_type: String,
    #[napi(js_name = "context_snapshot")]
    pub context_snapshot: Option<ContextSnapshot>,
    #[napi(js_name = "content_hash")]
    pub content_hash: String,
    pub drift: Option<Drift>,
    /// Those of its decisions and questions that no longer stand.
    #[napi(ts_type = "Array<{ text: string; how: 'resolved' | 'retracted' | 'superseded' }>")]
    pub closed: Option<Value>,
    /// Set if it came from a Git remote.
    #[napi(ts_type = "{ author: string; released: boolean }")]
    pub shared: Option<Value>,
}

#[napi(object, object_from_js = false, object_to_js = false)]
pub struct FoundPackage {
    #[napi(js_name = "package_id")]
    pub package_id: String,
    pub title: String,
    #[napi(js_name = "created_at")]
    pub created_at: String,
    #[napi(js_name = "content_type", ts_type = "'context' | 'files'")]
    pub content_type: String,
    pub content: String,
    /// The score as a share of the best one.
    pub similarity: f64,
}

#[napi(object, object_from_js = false, object_to_js = false)]
pub struct Fact {
    pub id: String,
    pub subject: String,
    pub relation: String,
    pub object: String,
    #[napi(js_name = "valid_from")]
    pub valid_from: String,
    #[napi(js_name = "ended_at", ts_type = "string | null")]
    pub ended_at: String,
    #[napi(js_name = "source_package_id", ts_type = "string | null")]
    pub source_package_id: String,
    #[napi(js_name = "asserted_by_type")]
    pub asserted_by_type: String,
    #[napi(js_name = "asserted_by_id")]
    pub asserted_by_id: String,
}

/// A package with the files to open first, and those to read again.
#[napi(object, object_from_js = false, object_to_js = false)]
pub struct Desk {
    pub id: String,
    pub title: String,
    #[napi(js_name = "handoff_note")]
    pub handoff_note: String,
    #[napi(js_name = "created_at")]
    pub created_at: String,
    pub status: String,
    #[napi(ts_type = "string | null")]
    pub author: String,
    pub files: Vec<String>,
    pub drift: Drift,
}

#[napi(object, object_from_js = false, object_to_js = false)]
pub struct PreservedPackage {
    pub id: String,
    pub title: String,
    #[napi(js_name = "handoff_note")]
    pub handoff_note: String,
    pub significance: u32,
    #[napi(js_name = "created_at")]
    pub created_at: String,
    #[napi(ts_type = "string | null")]
    pub topic: String,
    #[napi(js_name = "artifact_type", ts_type = "string | null")]
    pub artifact_type: String,
    pub promoted: bool,
}

#[napi(object, object_from_js = false, object_to_js = false)]
pub struct OrientationDay {
    pub date: String,
    #[napi(js_name = "age_days")]
    pub age_days: u32,
    #[napi(js_name = "base_tier", ts_type = "'full' | 'medium' | 'light' | 'minimal'")]
    pub base_tier: String,
    pub preserved: Vec<PreservedPackage>,
    #[napi(js_name = "compressed_count")]
    pub compressed_count: u32,
    #[napi(js_name = "compressed_types")]
    pub compressed_types: HashMap<String, u32>,
    pub topics: HashMap<String, u32>,
}

#[napi(object, object_from_js = false, object_to_js = false)]
pub struct Orientation {
    #[napi(js_name = "project_id")]
    pub project_id: String,
    #[napi(js_name = "project_name")]
    pub project_name: String,
    #[napi(js_name = "generated_at")]
    pub generated_at: String,
    #[napi(js_name = "window_days")]
    pub window_days: u32,
    pub days: Vec<OrientationDay>,
    #[napi(js_name = "latest_handoff", ts_type = "Desk | null")]
    pub latest_handoff: Desk,
    /// The newest package or draft with files, if that is another.
    #[napi(js_name = "latest_snapshot", ts_type = "Desk | null")]
    pub latest_snapshot: Desk,
    #[napi(js_name = "open_questions")]
    pub open_questions: Vec<String>,
    #[napi(js_name = "active_facts")]
    pub active_facts: Vec<Fact>,
    #[napi(js_name = "recent_package_count")]
    pub recent_package_count: u32,
    #[napi(js_name = "total_open_questions")]
    pub total_open_questions: u32,
    /// There may be more open questions than were counted.
    #[napi(js_name = "has_more_questions")]
    pub has_more_questions: bool,
    #[napi(js_name = "total_active_facts")]
    pub total_active_facts: u32,
}
