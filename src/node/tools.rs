use napi::Env;
use napi::bindgen_prelude::{Function, JsObjectValue, Object, Unknown};
use napi_derive::napi;
use serde_json::Value;

use super::{Result, call, parsed};
use crate::project::Places;
use crate::tools::{self as table, Stop};

#[napi(object, object_to_js = false)]
pub struct ToolsOptions {
    /// Only the tools meant for this host; all by default.
    #[napi(ts_type = "'dsh' | 'mcp'")]
    pub host: Option<String>,
}

#[napi(object, object_from_js = false)]
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// The JSON Schema of its arguments.
    #[napi(
        ts_type = "{ type: 'object'; properties: Record<string, Record<string, unknown>>; required: Array<string> }"
    )]
    pub parameters: Value,
}

/// The tools to offer to an agent.
#[napi]
pub fn tools(options: Option<ToolsOptions>) -> Result<Vec<Tool>> {
    let host = call(|| parsed(options.and_then(|options| options.host)))?;
    let tool =
        |it: &table::Tool| Tool { name: it.name, description: it.description, parameters: it.schema(host).into() };
    Ok(table::list(host).map(tool).collect())
}

/// Who is calling. Nothing in it may come from the model.
#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct ToolContext {
    /// The conversation's working directory.
    pub cwd: Option<String>,
    /// The conversation's id, which a binding follows.
    pub scope: Option<String>,
    /// The `token` of the question that the person has just accepted.
    pub confirmed: Option<String>,
}

/// A question for the person, with the labels of its two answers.
#[napi(object, object_from_js = false)]
pub struct Confirm {
    pub question: String,
    pub detail: String,
    pub accept: String,
    pub decline: String,
    /// Good only for what this question asks.
    pub token: String,
}

#[napi(object, object_from_js = false)]
pub struct ToolResult {
    pub ok: bool,
    /// Plain text or JSON, for the model.
    #[napi(ts_type = "string | Record<string, unknown>")]
    pub payload: Option<Value>,
    /// What was wrong and how to correct it, for the model.
    pub error: Option<String>,
    /// Nothing was done. Ask the person and, if they accept, call again with `confirmed` set to its `token`.
    pub confirm: Option<Confirm>,
}

/// By way of text, since converting a value directly would overflow the stack on a deep or circular one.
fn json_of(env: Env, value: Unknown) -> napi::Result<Value> {
    let json: Object = env.get_global()?.get_named_property("JSON")?;
    let text = json.get_named_property::<Function<Unknown, String>>("stringify")?.call(value)?;
    Ok(serde_json::from_str(&text)?)
}

/// Runs a tool with the arguments that the model gave. A failure is returned, not thrown.
#[napi]
pub fn call_tool(env: Env, name: String, args: Option<Unknown>, context: Option<ToolContext>) -> Result<ToolResult> {
    let ToolContext { cwd, scope, confirmed } = context.unwrap_or_default();
    let (places, cwd) = (Places::from_env(), cwd.map(Into::into));
    let context = table::Context { places, host: None, cwd, scope, confirmed, catch_up: None };
    let refused = |error: String, confirm| ToolResult { ok: false, payload: None, error: Some(error), confirm };
    let args = match args.map(|args| json_of(env, args)).transpose() {
        Ok(args) => args.unwrap_or_default(),
        Err(error) => return Ok(refused(format!("the arguments must be plain JSON: {}", error.reason), None)),
    };
    Ok(match call(|| Ok(table::call(&name, &args, &context)))? {
        Ok(payload) => ToolResult { ok: true, payload: Some(payload), error: None, confirm: None },
        Err(Stop::Failed(error)) => refused(error.to_string(), None),
        Err(Stop::Shaped(failure)) => refused(failure.to_string(), None),
        Err(Stop::Ask(confirm)) => {
            let table::Confirm { question, detail, accept, decline, token } = *confirm;
            let error = "this needs the user's consent, so nothing was changed".into();
            refused(error, Some(Confirm { question, detail, accept, decline, token }))
        }
    })
}
