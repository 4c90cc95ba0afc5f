use std::path::Path;

use napi_derive::napi;
use serde_json::{Value, json};

use super::{Result, call, count};
use crate::handoff::share::{self, PushOptions};
use crate::handoff::{self as core, Caller, Listing, facts, report};
use crate::library::FactQuery;
use crate::project::Places;

fn caller(root: &str) -> crate::Result<Caller> {
    Caller::new(&Places::from_env(), Path::new(root), Path::new(root))
}

#[napi(object, object_to_js = false)]
pub struct DepositInput {
    /// 1 to 200 characters. Only with `auto` can it be left out.
    pub title: Option<String>,
    pub description: Option<String>,
    pub decisions: Option<Vec<String>>,
    pub open_questions: Option<Vec<String>>,
    /// What the next agent should do first. It leads the next brief.
    pub handoff_note: Option<String>,
    #[napi(ts_type = "ContextSnapshot")]
    pub context_snapshot: Option<Value>,
    /// The work's products. Only their paths are kept.
    pub files: Option<Vec<String>>,
    pub tags: Option<Vec<String>>,
    /// `complete` by default.
    pub status: Option<String>,
    #[napi(ts_type = "'none' | 'human' | 'agent'")]
    pub review_type: Option<String>,
    #[napi(ts_type = "'human' | 'agent'")]
    pub next_actor: Option<String>,
    /// The id of the package that this one follows or corrects.
    pub parent: Option<String>,
    pub topic: Option<String>,
    pub artifact_type: Option<String>,
    /// Fill in what is not given from a conversation's file touches and from Git.
    pub auto: Option<bool>,
    /// The conversation for `auto`; by default the latest.
    pub session: Option<String>,
}

/// Stores an immutable handoff package, redacted, and returns it.
#[napi(ts_return_type = "Package")]
pub fn deposit(root: String, input: DepositInput) -> Result<Value> {
    let input = core::Deposit {
        title: input.title,
        description: input.description,
        decisions: input.decisions.unwrap_or_default(),
        open_questions: input.open_questions.unwrap_or_default(),
        handoff_note: input.handoff_note,
        files: input.files.unwrap_or_default(),
        tags: input.tags.unwrap_or_default(),
        status: input.status,
        review_type: input.review_type,
        next_actor: input.next_actor,
        parent: input.parent,
        topic: input.topic,
        artifact_type: input.artifact_type,
        context_snapshot: input.context_snapshot.filter(|value| !value.is_null()),
        auto: input.auto.unwrap_or_default(),
        conversation: input.session,
    };
    call(|| Ok(json!(core::deposit(&caller(&root)?, input)?.pulled)))
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct PullOptions {
    /// One package, by its id or the start of it.
    pub id: Option<String>,
    /// Only the newest.
    pub latest: Option<bool>,
    /// The packages that best match these words.
    pub query: Option<String>,
    /// 20 by default, or 25 matches.
    pub limit: Option<f64>,
    /// Only up to this day or time, for paging back.
    pub until: Option<String>,
    /// `false` leaves the automatic drafts out of a listing.
    pub drafts: Option<bool>,
    /// `false` spares a listing from looking at files.
    pub drift: Option<bool>,
}

/// Handoff packages, newest first, each with the files that have changed since. `srelay pull` prints the same.
#[napi(
    ts_generic_types = "const O extends PullOptions = {}",
    ts_return_type = "O extends { id: string } ? Package : O extends { query: string } ? Array<FoundPackage> : O extends { latest: true } ? Package | null : Array<Package>"
)]
pub fn pull(root: String, #[napi(ts_arg_type = "O")] options: Option<PullOptions>) -> Result<Value> {
    let PullOptions { id, latest, query, limit, until, drafts, drift } = options.unwrap_or_default();
    call(|| {
        let (caller, limit) = (caller(&root)?, count("limit", limit)?);
        let listing =
            Listing { limit, until, without_drafts: drafts == Some(false), without_drift: drift == Some(false) };
        Ok(match (id, query) {
            (Some(id), _) => json!(core::pull(&caller, &id)?),
            (_, Some(query)) => json!(core::find(&caller, &query, limit)?),
            _ if latest == Some(true) => json!(core::latest(&caller)?),
            _ => json!(core::list(&caller, &listing)?),
        })
    })
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct OrientOptions {
    /// 14 by default.
    pub window_days: Option<f64>,
    /// 5 by default.
    pub open_questions: Option<f64>,
}

fn orientation(root: &str, options: Option<OrientOptions>) -> crate::Result<core::Orientation> {
    let OrientOptions { window_days, open_questions } = options.unwrap_or_default();
    let (window_days, open_questions) = (count("windowDays", window_days)?, count("openQuestions", open_questions)?);
    core::orient(&caller(root)?, &core::OrientOptions { window_days, open_questions })
}

/// Where the project stands: the latest handoff and its drift, open questions, facts, and recent packages by day.
#[napi(ts_return_type = "Orientation")]
pub fn orient(root: String, options: Option<OrientOptions>) -> Result<Value> {
    call(|| Ok(json!(orientation(&root, options)?)))
}

/// `orient` as Markdown for an agent.
#[napi]
pub fn orient_text(root: String, options: Option<OrientOptions>) -> Result<String> {
    call(|| Ok(orientation(&root, options)?.markdown()))
}

/// The files of a conversation, by default the latest, ready for `deposit`.
#[napi(ts_return_type = "ContextSnapshot")]
pub fn context(root: String, session: Option<String>) -> Result<Value> {
    call(|| Ok(json!(core::context(&caller(&root)?, session.as_deref())?.snapshot)))
}

/// A snapshot as one self-contained HTML page.
#[napi]
pub fn context_page(title: String, #[napi(ts_arg_type = "ContextSnapshot")] snapshot: Value) -> Result<String> {
    call(|| Ok(report::page(&title, &core::Snapshot::from_json(&snapshot)?)))
}

/// States a fact, which ends the current one of that subject and relation.
#[napi(ts_return_type = "Fact")]
pub fn assert_fact(
    root: String,
    subject: String,
    relation: String,
    object: String,
    source_package_id: Option<String>,
) -> Result<Value> {
    call(|| Ok(json!(facts::assert(&caller(&root)?, &subject, &relation, &object, source_package_id.as_deref())?)))
}

/// Ends a fact without replacing it, and returns how many were ended.
#[napi]
pub fn invalidate_fact(root: String, subject: String, relation: String, object: Option<String>) -> Result<u32> {
    call(|| Ok(facts::invalidate(&caller(&root)?, &subject, &relation, object.as_deref())? as u32))
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct FactsOptions {
    pub subject: Option<String>,
    pub relation: Option<String>,
    pub object: Option<String>,
    /// What held at this time, or at the end of this day.
    pub as_of: Option<String>,
    pub include_ended: Option<bool>,
    pub limit: Option<f64>,
}

/// The project's facts, newest first.
#[napi(ts_return_type = "Array<Fact>")]
pub fn facts(root: String, options: Option<FactsOptions>) -> Result<Value> {
    let FactsOptions { subject, relation, object, as_of, include_ended, limit } = options.unwrap_or_default();
    call(|| {
        let (include_ended, limit) = (include_ended.unwrap_or_default(), count("limit", limit)?);
        let query = FactQuery { subject, relation, object, as_of, include_ended, limit };
        Ok(json!(facts::query(Path::new(&root), query)?))
    })
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct SharePushOptions {
    /// One of the repository's Git remotes; `origin` by default.
    pub remote: Option<String>,
    /// Only these packages.
    pub ids: Option<Vec<String>>,
    pub dry_run: Option<bool>,
}

/// Sends your deposits that the Git remote lacks.
#[napi(ts_return_type = "{ remote: string; pushed: Array<string> }")]
pub fn share_push(root: String, options: Option<SharePushOptions>) -> Result<Value> {
    let SharePushOptions { remote, ids, dry_run } = options.unwrap_or_default();
    let options = PushOptions { remote, ids: ids.unwrap_or_default(), dry_run: dry_run.unwrap_or_default() };
    call(|| Ok(json!(share::push(&caller(&root)?, &options)?)))
}

/// Fetches other people's packages. They stay out of the brief until released, unless the remote is trusted.
#[napi(
    ts_return_type = "{ remote: string; trusted: boolean; received: Array<{ id: string; title: string; author: string }>; rejected: Array<{ id: string; reason: string }> }"
)]
pub fn share_pull(root: String, remote: Option<String>) -> Result<Value> {
    call(|| Ok(json!(share::pull(&caller(&root)?, remote.as_deref())?)))
}

/// Lets all that has come or will come from the remote into the brief, or ends that. Call it only at a person's word.
#[napi]
pub fn share_trust(root: String, trusted: bool, remote: Option<String>) -> Result<()> {
    call(|| share::trust(&caller(&root)?, remote.as_deref(), trusted).map(drop))
}
