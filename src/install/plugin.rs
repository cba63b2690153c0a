//! The plugin file of a client that has no command hooks.
//!
//! The file is a header, the same hooks that a settings file would hold, and the code that runs
//! them. The header has a checksum of the rest, so a file that someone else wrote or changed is
//! never replaced or deleted.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};

use crate::base::hash;
use crate::base::text::decode;

const HEADER: &str =
    "// `stopgate install` wrote this file, and replaces it while it is unchanged. Checksum: ";
const SETTINGS_START: &str = "const SETTINGS = ";
const SETTINGS_END: &str = "\n};";
const COMMON_CODE: &str = include_str!("../../hooks/plugin.js");

/// Writes the plugin with one hook for each event, and returns whether the file changed.
pub fn install(path: &Path, hooks: Vec<(String, Value)>, code: &str) -> Result<bool> {
    let mut events = Map::new();
    for (event, hook) in hooks {
        events.insert(event, json!([hook]));
    }
    let settings = json!({"hooks": events});
    let body = format!("{SETTINGS_START}{settings:#};\n\n{COMMON_CODE}\n{code}");
    let sum = checksum(&body);
    if own_checksum(path)?.as_ref() == Some(&sum) {
        return Ok(false);
    }
    super::write(path, format!("{HEADER}{sum}\n{body}").as_bytes(), 0o666)?;
    Ok(true)
}

/// Fails if the file exists and is not as stopgate wrote it.
pub fn is_installed(path: &Path) -> Result<bool> {
    Ok(own_checksum(path)?.is_some())
}

/// The hooks in a plugin, in the form of a settings file. Any other file has none.
pub fn settings_in(file: &[u8]) -> Value {
    let text = decode(file);
    let find = || {
        let (_, rest) = text.split_once(SETTINGS_START)?;
        let object = format!("{}}}", rest.split_once(SETTINGS_END)?.0);
        // The lenient parser also reads what a formatter has made of the object.
        jsonc_parser::parse_to_serde_value(&object, &Default::default()).ok()
    };
    find().unwrap_or(json!({}))
}

/// `None` when there is no file.
fn own_checksum(path: &Path) -> Result<Option<String>> {
    let Some(bytes) = super::read(path)? else {
        return Ok(None);
    };
    let text = decode(&bytes);
    let (header, body) = text.split_once('\n').unwrap_or_default();
    let sum = checksum(body);
    ensure!(
        header.trim_end().strip_prefix(HEADER) == Some(&sum),
        "{} was left as it is, since it is not as stopgate wrote it; move it away and try again",
        path.display()
    );
    Ok(Some(sum))
}

/// Git may change the line endings of a committed plugin.
fn checksum(body: &str) -> String {
    hash(body.replace('\r', "").as_bytes())[..8].to_owned()
}
