//! The table of calls. Arguments come in the query string, and every answer is JSON.

use std::str::FromStr;

use hyper::{Method, Response, StatusCode};
use serde_json::{Value, json};

use super::projects::{self, Project};
use super::{Site, brief, capture, reading, response, search, timeline};
use crate::{Error, Result, catch_panic};

type Handler = fn(&Call) -> Result<Value>;

const CALLS: &[(Method, &str, Handler)] = &[
    (Method::GET, "projects", projects::list),
    (Method::GET, "brief", brief::lines),
    (Method::GET, "items", brief::items),
    (Method::POST, "correct", brief::correct),
    (Method::POST, "capture", capture::catch_up),
    (Method::GET, "timeline", timeline::entries),
    (Method::GET, "activity", timeline::activity),
    (Method::GET, "conversation", reading::conversation),
    (Method::GET, "messages", reading::messages),
    (Method::GET, "find", reading::find),
    (Method::GET, "package", reading::package),
    (Method::GET, "search", search::hits),
    (Method::GET, "synthesis", search::preview),
    (Method::POST, "synthesis", search::synthesize),
];

pub struct Query(Vec<(String, String)>);

pub struct Call<'a> {
    pub site: &'a Site,
    pub query: Query,
}

impl Query {
    pub fn parse(text: &str) -> Self {
        Self(url::form_urlencoded::parse(text.as_bytes()).into_owned().collect())
    }

    /// An empty value counts as none.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value.as_str())
    }

    pub fn required(&self, name: &str) -> Result<&str> {
        self.get(name).ok_or_else(|| Error::BadInput(format!("`{name}` is missing")))
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let invalid = |_| Error::BadInput(format!("`{name}` must be a whole number within its range"));
        self.get(name).map(|text| text.parse().map_err(invalid)).transpose()
    }
}

impl Call<'_> {
    /// The project that the call names. There is no default, so that no answer can be about another.
    pub fn project(&self) -> Result<Project> {
        projects::find(self.site, self.query.required("project")?)
    }

    /// The project that the call names, or all if it says `all`.
    pub fn projects(&self) -> Result<Vec<Project>> {
        if self.query.get("project") == Some("all") { Ok(projects::all(self.site)) } else { Ok(vec![self.project()?]) }
    }

    /// Runs `work` on each of [`Self::projects`]. One that fails among all is reported, and hides no other.
    pub fn each_project(&self, work: &mut dyn FnMut(&Project) -> Result<()>) -> Result<Vec<Value>> {
        let mut problems = Vec::new();
        for project in self.projects()? {
            match catch_panic(|| work(&project)) {
                Err(error) if self.query.get("project") != Some("all") => return Err(error),
                Err(error) => problems.push(project.notice(&error.to_string())),
                Ok(()) => {}
            }
        }
        Ok(problems)
    }
}

pub fn answer(site: &Site, method: &Method, name: &str, query: Query) -> Response<String> {
    let mut named = CALLS.iter().filter(|(_, known, _)| *known == name).peekable();
    let status = if named.peek().is_some() { StatusCode::METHOD_NOT_ALLOWED } else { StatusCode::NOT_FOUND };
    let Some((_, _, handler)) = named.find(|(allowed, ..)| allowed == method) else {
        return refusal(status, "there is no such call");
    };
    match catch_panic(|| handler(&Call { site, query })) {
        Ok(value) => as_json(StatusCode::OK, &value),
        Err(error) => failure(&error),
    }
}

pub fn failure(error: &Error) -> Response<String> {
    let status = match error {
        Error::BadInput(_) | Error::Ambiguous { .. } | Error::NoKey => StatusCode::BAD_REQUEST,
        Error::NotFound(_) | Error::NoLibrary(_) => StatusCode::NOT_FOUND,
        Error::Refused(_) | Error::ReadOnly => StatusCode::CONFLICT,
        Error::RateLimited(_) => StatusCode::TOO_MANY_REQUESTS,
        Error::Synthesis(_) => StatusCode::BAD_GATEWAY,
        Error::Busy => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    error_response(status, error.code(), &error.to_string())
}

/// For a request that reaches no call.
pub fn refusal(status: StatusCode, message: &str) -> Response<String> {
    error_response(status, "SRELAY_REFUSED", message)
}

fn error_response(status: StatusCode, code: &str, message: &str) -> Response<String> {
    as_json(status, &json!({ "ok": false, "error": { "code": code, "message": message } }))
}

fn as_json(status: StatusCode, value: &Value) -> Response<String> {
    response(status, "application/json; charset=utf-8", value.to_string())
}
