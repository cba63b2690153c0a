//! The value of `--agent`.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::clients::{self, Client};

pub type Agent = &'static dyn Client;

pub fn parser() -> impl TypedValueParser<Value = Agent> {
    let values = clients::ALL
        .iter()
        .map(|client| PossibleValue::new(client.ids()[0]).aliases(&client.ids()[1..]));
    PossibleValuesParser::new(values).map(|id| clients::named(&id).unwrap_or(clients::default()))
}

pub fn default_id() -> &'static str {
    clients::default().ids()[0]
}
