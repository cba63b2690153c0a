//! `doctor --run`: a faulty turn, played through a hook's command as it is installed.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde_json::json;

use crate::base::show::excerpt;

/// It happens in a temporary project with a state of its own, and is logged nowhere.
pub fn play_faulty_turn(hook_command: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let project = folder.path().join("project");
    crate::git::create(&project)?;
    let (file, broken) = (project.join("trial.json"), "{\n");
    fs::write(&file, broken)?;
    let input = json!({"file_path": file, "content": broken});
    let rows = json!([
        {"type": "user", "message": {"content": "Write the file"}},
        {"type": "assistant", "message": {"content": [{"type": "tool_use", "name": "Write", "input": input}]}},
    ]);
    let transcript = folder.path().join("transcript.json");
    fs::write(&transcript, rows.to_string())?;
    let payload = json!({
        "hook_event_name": "Stop",
        "session_id": "doctor",
        "cwd": project,
        "transcript_path": transcript,
    });

    let mut hook = Command::new("sh")
        .args(["-c", hook_command])
        .current_dir(&project)
        .env("STOPGATE_STATE_DIR", folder.path().join("state"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    if let Some(mut stdin) = hook.stdin.take() {
        // A command that ends at once closes its end first, and its answer says why.
        let _ = stdin.write_all(payload.to_string().as_bytes());
    }
    let output = hook.wait_with_output()?;
    let answer = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(
        answer.contains("BLOCK: "),
        "it answered `{}`",
        excerpt(answer.trim())
    );
    Ok(())
}
