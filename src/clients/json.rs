//! Reading the JSON that clients write.

use std::collections::HashMap;

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::base::ascii::re;

/// An object whose fields are read one by one, so that an odd one costs only itself and a large
/// one is skipped rather than copied.
pub struct Fields<'a>(HashMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text).map(Self)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|value| value.get() != "null")
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        read(self.0.get(name)?)
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name)
    }

    pub fn object(&self, name: &str) -> Option<Self> {
        Self::parse(self.0.get(name)?.get()).ok()
    }

    /// The objects in a list. Any other value has none.
    pub fn objects(&self, name: &str) -> Vec<Self> {
        let list = self.0.get(name).map_or("", |value| value.get());
        serde_json::from_str(list).map_or(Vec::new(), |items: Vec<_>| {
            items.into_iter().map(Self).collect()
        })
    }

    pub fn event_name(&self) -> String {
        self.text("hook_event_name").unwrap_or_default()
    }
}

/// Reads JSON that JavaScript wrote.
pub fn read<T: DeserializeOwned>(value: &RawValue) -> Option<T> {
    let text = value.get();
    match serde_json::from_str(text) {
        Err(_) if text.contains("\\ud") => {
            serde_json::from_str(&without_lone_surrogates(text)).ok()
        }
        result => result.ok(),
    }
}

/// `text` with U+FFFD for each half of a surrogate pair that has lost its other half. JavaScript
/// writes those when it cuts a string short, and they are not valid JSON to a strict reader.
fn without_lone_surrogates(text: &str) -> String {
    const REPLACEMENT: &str = "\\ufffd";
    let mut valid = text.to_owned();
    let escapes = re!(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|\\ud[89a-f][0-9a-f]{2}");
    for (at, escape) in escapes.all(text) {
        if escape.len() == REPLACEMENT.len() {
            valid.replace_range(at..at + escape.len(), REPLACEMENT);
        }
    }
    valid
}

/// The first of `keys` that holds text.
pub fn text(value: &Value, keys: &[&str]) -> Option<String> {
    keys.iter()
        .find_map(|key| value[key].as_str())
        .map(str::to_owned)
}

/// The items of a list. Any other value has none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// In milliseconds since 1970.
pub fn time(timestamp: &str) -> Option<i64> {
    Some(timestamp.parse::<jiff::Timestamp>().ok()?.as_millisecond())
}
