//! One call to the Anthropic Messages API. Nothing is retried, since each try may cost the user money.

use std::time::Duration;

use serde_json::Value;
use url::Url;

use super::setting;
use crate::project::Places;
use crate::text::{REDACTED, one_line, shorten};
use crate::{Error, Result, net};

const DEFAULT_BASE: &str = "https://api.anthropic.com";
const VERSION: &str = "2023-06-01";
const PATIENCE: Duration = Duration::from_secs(180);
const LARGEST_ANSWER: u64 = 1 << 20;
const LONGEST_REASON: usize = 300;

pub struct Api {
    url: Url,
    key: Option<String>,
}

pub struct Answer {
    pub text: String,
    pub is_cut: bool,
}

impl Api {
    pub fn new(places: &Places) -> Result<Self> {
        let base = setting(places, "ANTHROPIC_BASE_URL").unwrap_or_else(|| DEFAULT_BASE.into());
        let url = Url::parse(&format!("{}/v1/messages", base.trim_end_matches('/'))).ok();
        let url = url.filter(|url| matches!(url.scheme(), "https" | "http")).ok_or_else(|| {
            Error::BadInput(format!("ANTHROPIC_BASE_URL is not a web address; write it as {DEFAULT_BASE}"))
        })?;
        Ok(Self { url, key: setting(places, "ANTHROPIC_API_KEY") })
    }

    pub fn has_key(&self) -> bool {
        self.key.is_some()
    }

    /// Without any password or path that the address holds.
    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    pub fn ask(&self, body: &Value) -> Result<Answer> {
        let key = self.key.as_deref().ok_or(Error::NoKey)?;
        if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::BadInput("ANTHROPIC_API_KEY holds characters that no key has; copy it again".into()));
        }
        let failed = |error: ureq::Error| Error::Synthesis(format!("{} did not answer ({error})", self.origin()));
        // A redirect would carry the key and the excerpts to a host that the user was not told of.
        let post = net::client().post(self.url.as_str()).config().max_redirects(0).timeout_global(Some(PATIENCE));
        let post = post.build().header("x-api-key", key).header("anthropic-version", VERSION);
        let mut response = post.content_type("application/json").send(body.to_string()).map_err(failed)?;
        let bytes = response.body_mut().with_config().limit(LARGEST_ANSWER).read_to_vec().map_err(failed)?;
        let reply: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if response.status().is_success() {
            return self.answer(&reply);
        }
        let wait = response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse::<u32>().ok());
        let said = reply["error"]["message"].as_str().map(|said| one_line(&said.replace(key, REDACTED)));
        Err(self.refusal(response.status().as_u16(), said, wait))
    }

    fn answer(&self, reply: &Value) -> Result<Answer> {
        let blocks = reply["content"].as_array().ok_or_else(|| {
            Error::Synthesis(format!(
                "{} did not answer as the Messages API does; check ANTHROPIC_BASE_URL",
                self.origin()
            ))
        })?;
        let text: String =
            blocks.iter().filter(|it| it["type"] == "text").filter_map(|it| it["text"].as_str()).collect();
        match (reply["stop_reason"].as_str(), text.trim()) {
            (Some("refusal"), _) => Err(Error::Synthesis("the model declined to answer".into())),
            (_, "") => Err(Error::Synthesis("the model's answer held no text; try a greater depth".into())),
            (reason, text) => Ok(Answer { text: text.into(), is_cut: reason == Some("max_tokens") }),
        }
    }

    fn refusal(&self, status: u16, said: Option<String>, wait: Option<u32>) -> Error {
        let cure = match status {
            429 => return Error::RateLimited(wait.map_or("in a minute".into(), |wait| format!("in {wait} seconds"))),
            401 | 403 => "; check ANTHROPIC_API_KEY",
            404 => "; check ANTHROPIC_BASE_URL, or name another model in SRELAY_SYNTHESIZE_MODEL",
            300..=399 => "; redirects are not followed, so set ANTHROPIC_BASE_URL to the final address",
            500.. => "; it is down or overloaded, so try again shortly",
            _ => "",
        };
        let said = said.map(|said| format!(" ({})", shorten(&said, LONGEST_REASON))).unwrap_or_default();
        Error::Synthesis(format!("{} answered {status}{said}{cure}", self.origin()))
    }
}
