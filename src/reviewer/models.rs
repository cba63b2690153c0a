//! Running an agent's client as a plain model: with no tool, no hook and no file of the project.

use std::process::Command;

use crate::base::disk;
use crate::base::unknown::{Answer, Unknown};
use crate::clients::setup;
use crate::config::Model;
use crate::exec::{self, Output, Streams, TimeLimit};

const CODEX_SETTINGS: [&str; 14] = [
    "features.hooks=false",
    "features.shell_tool=false",
    // Codex always offers its default model a tool that runs scripts. This setting keeps them from
    // running.
    "features.code_mode_host=false",
    "features.multi_agent=false",
    "features.apps=false",
    "features.plugins=false",
    "features.view_image=false",
    "features.goals=false",
    "features.unbounded_connection_retries=false",
    "agents.enabled=false",
    "web_search=disabled",
    "project_doc_max_bytes=0",
    "notify=[]",
    "developer_instructions=\"\"",
];

pub fn ask(model: Model, streams: Streams, limit: TimeLimit) -> Answer<Output> {
    let name = model.program();
    let program = which::which(name).map_err(|_| {
        Unknown::because(format!(
            "is not installed (no `{name}` is on the PATH); install it, or name another"
        ))
    })?;
    // In the project's folder, the client would load the instructions and settings that the turn
    // wrote.
    let folder = tempfile::tempdir().map_err(|error| {
        Unknown::because(format!("has no folder to run in ({error}); check TMPDIR"))
    })?;
    let mut command = Command::new(program);
    command.current_dir(folder.path());
    match model {
        Model::Claude => as_claude(&mut command),
        Model::Codex => as_codex(&mut command),
    }
    exec::run(command, streams, limit)
}

fn as_claude(command: &mut Command) {
    command
        .args(["-p", "--tools", "", "--strict-mcp-config"])
        .args(["--no-session-persistence", "--disable-slash-commands"])
        .args([
            "--settings",
            r#"{"disableAllHooks":true,"outputStyle":"default"}"#,
        ])
        .env("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1")
        // Otherwise an `@` before a path, anywhere in the request, would send that file along.
        .env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1")
        .env_remove("CLAUDECODE");
}

fn as_codex(command: &mut Command) {
    command
        .args(["exec", "--ephemeral", "--skip-git-repo-check"])
        .args(["--sandbox", "read-only"])
        .env("CODEX_EXEC_SERVER_URL", "none");
    for setting in CODEX_SETTINGS {
        command.args(["-c", setting]);
    }
    // Codex splits a key at every dot, so the servers' names stand in the value.
    let mut servers = toml::Table::new();
    for name in codex_servers().unwrap_or_default() {
        servers.insert(name, toml::toml!(enabled = false).into());
    }
    if !servers.is_empty() {
        command.args(["-c", &format!("mcp_servers={}", toml::Value::from(servers))]);
    }
    command.arg("-");
}

/// The user's config has to be loaded, since it says where the model is. Its MCP servers can only
/// be switched off by name.
fn codex_servers() -> Option<Vec<String>> {
    let file = setup::home("CODEX_HOME", ".codex")?.join("config.toml");
    let config: toml::Table = disk::read_through_link(&file).text()?.parse().ok()?;
    Some(
        config
            .get("mcp_servers")?
            .as_table()?
            .keys()
            .cloned()
            .collect(),
    )
}
