//! Asking the person through the client. Anything but a clear yes is a no.

use rmcp::model::{ElicitRequestParams, ElicitationAction};
use rmcp::service::ElicitationMode;
use rmcp::{Peer, RoleServer};
use serde_json::json;

use crate::project::{Places, binding};
use crate::tools::Confirm;

/// `Err` tells the agent why the call did not go ahead.
pub async fn ask(places: &Places, scope: &str, client: &Peer<RoleServer>, confirm: &Confirm) -> Result<(), String> {
    let is_binding = binding::pending(places, scope).is_some_and(|proposal| proposal.token == confirm.token);
    match is_accepted(client, confirm).await {
        Ok(true) => Ok(()),
        Ok(false) => {
            if is_binding {
                binding::cancel(places, scope).map_err(|error| error.to_string())?;
            }
            Err("The user did not agree, so nothing was changed.".into())
        }
        Err(reason) => {
            let cure = match is_binding {
                true => format!("They can allow it by running `srelay bind --scope {scope} --confirm` at a terminal."),
                false => "They can do it with the `srelay` command at a terminal.".into(),
            };
            Err(format!(
                "This needs the user's consent and they could not be asked ({reason}), so nothing was changed. {cure}"
            ))
        }
    }
}

async fn is_accepted(client: &Peer<RoleServer>, confirm: &Confirm) -> Result<bool, String> {
    if !client.supported_elicitation_modes().contains(&ElicitationMode::Form) {
        return Err("this client has no elicitation".into());
    }
    // A form with no field could be accepted by a client's approval policy, with no person seeing it.
    let field = json!({ "type": "boolean", "title": confirm.accept, "default": false });
    let form = json!({ "type": "object", "properties": { "confirm": field }, "required": ["confirm"] });
    let request = ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: format!("{}\n{}", confirm.question, confirm.detail),
        requested_schema: serde_json::from_value(form).map_err(|error| error.to_string())?,
    };
    let answer = client.create_elicitation(request).await.map_err(|error| error.to_string())?;
    Ok(answer.action == ElicitationAction::Accept && answer.content.is_some_and(|content| content["confirm"] == true))
}
