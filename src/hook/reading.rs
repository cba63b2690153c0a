//! Reading the turn that stops, from the client's transcript or else from the journal.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::flush::Expected;
use super::recorder::Recorder;
use super::redaction::shortened_and_redacted;
use super::stop::StopContext;
use crate::change::snapshot;
use crate::clients::journal::{Journal, Row};
use crate::clients::transcripts::{self, Turns};
use crate::clients::{Client, Format};
use crate::state::Session;
use crate::turn::Turn;

/// The kind of record that says that a subagent had a stop of its own.
const REVIEWED: &str = "reviewed";

const UNWRITABLE: &str = "its record cannot be written, so see that the disk of stopgate's state has room; \
    `stopgate check --worktree` reviews the files as they stand";
const UNRECORDED: &str = "the hooks recorded none of it; `stopgate doctor` shows whether all of them \
    run, and `stopgate check --worktree` reviews the files as they stand";

#[derive(Default)]
pub struct Reading {
    pub turn: Turn,
    /// The transcript or the journal.
    pub file: PathBuf,
    /// For the user: what of the turn could not be read.
    pub notices: Vec<String>,
}

pub fn read(site: &StopContext, client: &dyn Client) -> Result<Reading> {
    let journal = site.recorder.and_then(|recorder| recorder.journal());
    let is_subagent = site.received.payload.subagent.is_some();
    let mut reading = match (journal, client.transcripts()) {
        (Some(journal), _) if journal.path().exists() => from_journal(site, &journal)?,
        // A subagent that only read has no journal.
        (Some(_), _) if is_subagent && has_main_journal(site) => return Ok(Reading::default()),
        (_, Some(format)) => from_transcript(site, format)?,
        (_, None) => anyhow::bail!(UNRECORDED),
    };
    let failures = adopt_subagents(&mut reading.turn, &reading.file, site.session);
    reading.notices.extend(failures);
    reading
        .turn
        .last_message
        .clone_from(&site.event.last_message);
    Ok(reading)
}

/// Takes in the work of the subagents that had no stop of their own. Returns why any could not be
/// read.
pub fn adopt_subagents(turn: &mut Turn, file: &Path, session: Option<&Session>) -> Vec<String> {
    transcripts::adopt_subagents(turn, file, |id, own| {
        let has_stopped =
            session.is_some_and(|session| session.load::<bool>(REVIEWED, id).is_some());
        own.own_blocks() > 0 || has_stopped
    })
}

/// Records that a subagent had a stop of its own, so that its work is left out of the parent's
/// turn.
pub fn note_reviewed(site: &StopContext) {
    if let (Some(session), Some(id)) = (site.session, &site.received.payload.subagent) {
        let _ = session.save(REVIEWED, id, &true);
    }
}

fn has_main_journal(site: &StopContext) -> bool {
    site.session
        .is_some_and(|session| Journal::of(session, None).path().exists())
}

/// Gemini CLI forgets that it was sent back, but names the user's prompt at each stop.
fn repeats_earlier_prompt(site: &StopContext, journal: &Journal) -> bool {
    let (Some(prompt), Ok(turns)) = (&site.event.prompt, Turns::open(&journal.path())) else {
        return false;
    };
    let prompt = shortened_and_redacted(prompt);
    let mut last_two = turns.map_while(Result::ok).take(2);
    last_two.position(|turn| turn.prompt == prompt) == Some(1)
}

/// Records the end of the calls whose failure the client reports only at the stop. It is too late
/// to take their snapshots.
fn add_failures(site: &StopContext, journal: &Journal) -> io::Result<()> {
    for &(ref id, outcome) in &site.event.failed_calls {
        if let Some(call) = site.recorder.and_then(|recorder| recorder.journal_id(id)) {
            journal.add(&Row::End { call, outcome })?;
        }
    }
    Ok(())
}

fn from_journal(site: &StopContext, journal: &Journal) -> Result<Reading> {
    let payload = &site.received.payload;
    let last_message = shortened_and_redacted(&site.event.last_message);
    let was_sent_back = site.event.was_sent_back || repeats_earlier_prompt(site, journal);
    let stop = Row::Stop {
        last_message,
        was_sent_back,
    };
    add_failures(site, journal).context(UNWRITABLE)?;
    // A journal that cannot take this row is likely to lack the turn's calls too.
    journal.add(&stop).context(UNWRITABLE)?;
    let _ = site.recorder.map(Recorder::note_subagent_finished);
    let mut reading = Reading {
        file: journal.path(),
        ..Reading::default()
    };
    reading.turn = transcripts::last_turn(&reading.file)
        .ok()
        .context(UNRECORDED)?;
    let is_earlier =
        |id: &String| !reading.turn.lacks_start && !reading.turn.prompt_ids.contains(id);
    if payload.subagent.is_some() {
        // Only some clients announce a subagent's prompt.
        reading.turn.lacks_start = false;
    } else if payload.turn_id.as_ref().is_some_and(is_earlier) {
        // A queued prompt started a turn with no event, and that has written nothing.
        reading.turn = Turn::default();
    } else if reading.turn.lacks_start {
        let notice = "the start of this turn was not recorded; `stopgate check --worktree` reviews the files as they stand";
        reading.notices.push(notice.to_owned());
    }
    Ok(reading)
}

fn from_transcript(site: &StopContext, format: &dyn Format) -> Result<Reading> {
    let payload = &site.received.payload;
    let file: &Path = site.event.transcript.as_ref().context(UNRECORDED)?;
    let (prompt, subagent) = (payload.turn_id.as_deref(), payload.subagent.as_deref());
    let last_call = match (site.session, prompt) {
        (Some(session), Some(prompt)) if format.records_every_call() => {
            snapshot::last_call(session, subagent.unwrap_or_default(), prompt)
        }
        _ => None,
    };
    // A subagent's rows carry whichever prompt was current when each was written.
    let expected = Expected {
        prompt: prompt.filter(|_| subagent.is_none()),
        last_call: last_call.as_deref(),
    };
    let mut turn = expected.wait_for_turn(file)?.context(
        "the transcript does not hold this turn yet; `stopgate check` reviews it once it does",
    )?;
    let mut notices = Vec::new();
    if turn.is_recorded && !expected.has_last_call(&turn) {
        let notice =
            "the end of this turn was not in the transcript yet; `stopgate check` reviews it";
        notices.push(notice.to_owned());
    }
    if let Some(recorder) = site.recorder {
        recorder.add_running_commands(&mut turn);
        // A session's first prompt comes before its transcript does.
        Journal::of(recorder.session, subagent).remove();
    }
    Ok(Reading {
        turn,
        file: file.to_owned(),
        notices,
    })
}
