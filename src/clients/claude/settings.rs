//! What in Claude Code's settings, or in how it was started, keeps the hooks from running.

use std::path::Path;

use serde_json::Value;

use crate::base::disk;
use crate::clients::setup::{self, Inspection, REMOVE_IT, Remark, SettingsFile, in_force};

/// A type's name, its test, and the settings that have it.
type Typed = (&'static str, fn(&Value) -> bool, &'static str);

/// A setting of another type makes the client drop the whole file.
const TYPES: [Typed; 5] = [
    ("a number", Value::is_number, "/cleanupPeriodDays"),
    (
        "true or false",
        Value::is_boolean,
        "/disableAllHooks /includeCoAuthoredBy /enableAllProjectMcpServers /alwaysThinkingEnabled \
         /spinnerTipsEnabled /respectGitignore",
    ),
    (
        "a string",
        Value::is_string,
        "/model /apiKeyHelper /outputStyle /permissions/defaultMode",
    ),
    (
        "an object",
        Value::is_object,
        "/env /permissions /statusLine /sandbox /enabledPlugins",
    ),
    (
        "a list",
        Value::is_array,
        "/permissions/allow /permissions/deny /permissions/ask /permissions/additionalDirectories \
         /enabledMcpjsonServers /disabledMcpjsonServers",
    ),
];

/// The folder of the settings that an administrator sets.
pub fn managed_folder() -> &'static Path {
    Path::new(match std::env::consts::OS {
        "macos" => "/Library/Application Support/ClaudeCode",
        "windows" => r"C:\Program Files\ClaudeCode",
        _ => "/etc/claude-code",
    })
}

pub fn inspect(inspection: &Inspection, managed: &Path) -> Vec<Remark> {
    let settings = inspection.settings;
    let mut remarks = managed_faults(managed);
    if let Some((name, Value::Bool(true))) = in_force(settings, plugin) {
        remarks.push(Remark::Installed(format!("the plugin, enabled in {name}")));
    }
    let is_plugin = remarks
        .iter()
        .any(|remark| matches!(remark, Remark::Installed(_)));
    remarks.extend(setup::switched_off_by_setting(settings));
    match in_force(settings, |file| file["env"].get("STOPGATE_MODE")) {
        Some((name, mode)) if mode == "off" => {
            remarks.push(Remark::fault(
                format!("{name} sets STOPGATE_MODE to `off`"),
                REMOVE_IT,
            ));
        }
        Some((name, mode)) if mode == "warn" => {
            remarks.push(Remark::Note(format!(
                "{name} sets STOPGATE_MODE to `warn`, so nothing blocks"
            )));
        }
        _ => {}
    }
    let holders: Vec<_> = settings.iter().filter(|file| file.has_hooks).collect();
    for file in &holders {
        remarks.extend(wrong_type(file));
        remarks.extend(unknown_event(file, inspection.version));
    }
    if inspection.is_below_root && !is_plugin && holders.iter().all(|file| file.is_shared) {
        remarks.push(Remark::fault(
            "started in this subfolder, Claude Code does not load the root's shared settings"
                .to_owned(),
            "start it at the repository's root, or run `stopgate install`",
        ));
    }
    remarks
}

fn managed_faults(folder: &Path) -> Vec<Remark> {
    let mut files = disk::entries(&folder.join("managed-settings.d"));
    files.push(folder.join("managed-settings.json"));
    let mut faults = Vec::new();
    for file in files {
        let content = disk::read_through_link(&file);
        let text = content.text().unwrap_or_default();
        let settings: Value = serde_json::from_str(&text).unwrap_or_default();
        let keys = ["disableAllHooks", "allowManagedHooksOnly"].into_iter();
        for key in keys.filter(|key| settings[key] == true) {
            faults.push(Remark::fault(
                format!("`{key}` in {} keeps your hooks from running", file.display()),
                "ask your administrator to allow stopgate's hooks; `stopgate install --git` reviews commits meanwhile",
            ));
        }
    }
    faults
}

fn wrong_type(file: &SettingsFile) -> Option<Remark> {
    TYPES.iter().find_map(|(kind, is_right, keys)| {
        let is_wrong = |key: &&str| {
            file.value
                .pointer(key)
                .is_some_and(|value| !is_right(value))
        };
        let key = keys.split_whitespace().find(is_wrong)?[1..].replace('/', ".");
        let problem = format!(
            "`{key}` in {} is not {kind}, so Claude Code drops that file",
            file.name
        );
        Some(Remark::fault(problem, "fix that setting"))
    })
}

fn unknown_event(file: &SettingsFile, version: Option<&str>) -> Option<Remark> {
    let version = version.filter(|version| version.starts_with("1."))?;
    file.value["hooks"].get("PostToolUseFailure")?;
    let name = &file.name;
    Some(Remark::fault(
        format!(
            "Claude Code {version} ran here last, and drops {name} for naming PostToolUseFailure"
        ),
        "update Claude Code, or delete that entry",
    ))
}

fn plugin(settings: &Value) -> Option<&Value> {
    let mut plugins = settings["enabledPlugins"].as_object()?.iter();
    plugins.find_map(|(id, is_enabled)| id.starts_with("stopgate@").then_some(is_enabled))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn managed_settings_that_shut_hooks_out_are_a_fault() {
        let folder = tempfile::tempdir().unwrap();
        assert!(managed_faults(folder.path()).is_empty());
        let file = folder.path().join("managed-settings.json");
        std::fs::write(file, r#"{"allowManagedHooksOnly": true}"#).unwrap();
        assert_eq!(managed_faults(folder.path()).len(), 1);
    }
}
