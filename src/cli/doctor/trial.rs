//! `doctor --run`: a faulty turn, played through a hook's command as it is installed.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::base::programs;
use crate::base::show::excerpt;
use crate::clients::journal::{Journal, Row, Start};
use crate::install::Installed;
use crate::state::Store;
use crate::turn::{Action, Call, Edit, Operation, Original, Outcome};

const SESSION: &str = "doctor";

/// The turn is played in a temporary project with a state of its own, and is not logged.
pub fn play_faulty_turn(installed: &Installed) -> Result<()> {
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
    let state = folder.path().join("state");
    write_journal(&state, &file, broken)?;
    let payload = json!({
        "hook_event_name": installed.event,
        "session_id": SESSION,
        "cwd": project,
        "transcript_path": transcript,
    });

    let (shell, option) = match installed.is_for_powershell() {
        true => (Some("powershell".into()), "-Command"),
        false => (programs::sh(), "-c"),
    };
    let mut hook = Command::new(shell.context("there is no `sh` to run it with")?)
        .args([option, &installed.command])
        .current_dir(&project)
        .env("STOPGATE_STATE_DIR", state)
        .env("XDG_CONFIG_HOME", folder.path())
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

/// Records the same turn in the journal, for a client whose transcripts are not read.
fn write_journal(state: &Path, file: &Path, text: &str) -> Result<()> {
    let session = Store::at(state).session(SESSION);
    let journal = Journal::of(&session, None);
    journal.add(&Row::Prompt(Start {
        id: SESSION.to_owned(),
        text: String::new(),
        session: SESSION.to_owned(),
        cwd: file.with_file_name(""),
        time: 0,
    }))?;
    let edit = Edit {
        original: Original::Absent,
        ..Edit::new(file.to_owned(), Operation::Write(text.to_owned()))
    };
    let call = Call::new(None, Action::Edit(vec![edit]));
    Ok(journal.add(&Row::Call(Call {
        outcome: Outcome::Done,
        ..call
    }))?)
}
