//! Finding out which client has called a hook, and reading its payload.

use anyhow::{Context, Result, ensure};

use super::client::Client;
use super::json::Fields;
use super::payload::{Payload, Reply};
use super::registry::{self, ALL};
use crate::base::text::decode;
use crate::base::{hash, limits};

const NO_PAYLOAD: &str = "the hook's input is not a hook payload; `stopgate hook` is for a client to run, try `stopgate check`";
/// These fields show that an unsupported client has loaded another client's hooks.
const FOREIGN_FIELDS: [&str; 3] = ["hookEventName", "sessionId", "conversation_id"];

/// A payload with the client that sent it.
pub struct Received {
    /// `None` if the client is not supported.
    pub client: Option<&'static dyn Client>,
    pub payload: Payload,
}

impl Received {
    /// Writes `reply` in the form that the client reads.
    pub fn answer(&self, reply: &Reply) -> String {
        match self.client {
            Some(client) => client.write_reply(reply),
            None => reply.to_json(),
        }
    }
}

/// `named` is the client that the hook's command names.
pub fn receive(bytes: &[u8], named: &'static dyn Client) -> Result<Received> {
    let limit = limits::megabytes(limits::PAYLOAD_BYTES);
    ensure!(
        bytes.len() <= limits::PAYLOAD_BYTES,
        "the hook's input is larger than {limit}; try `stopgate check`"
    );
    let text = decode(bytes);
    let fields = Fields::parse(&text).context(NO_PAYLOAD)?;
    let recognised = ALL
        .iter()
        .copied()
        .find(|client| client.recognises(&fields));
    // Other clients run the default one's hooks unasked. Any other name was put there on purpose.
    let is_named_on_purpose = named.name() != registry::default().name();
    if recognised.is_none() && !is_named_on_purpose && is_foreign(&fields) {
        return Ok(Received {
            client: None,
            payload: Payload::foreign(&fields),
        });
    }
    let client = recognised.unwrap_or(named);
    let mut payload = client.read_payload(&fields);
    if fields.has("timestamp") {
        payload.fingerprint = Some(hash(bytes));
    }
    ensure!(
        !payload.event_name.is_empty(),
        "{NO_PAYLOAD}: it has no `hook_event_name`"
    );
    Ok(Received {
        client: Some(client),
        payload,
    })
}

fn is_foreign(fields: &Fields) -> bool {
    fields.event_name().starts_with(char::is_lowercase)
        || FOREIGN_FIELDS.iter().any(|field| fields.has(field))
}
