//! Finishing the review of a turn whose stop does not wait for it.
//!
//! The stop leaves a [`LateResult`] with no reply among the project's records, and starts a worker
//! that fills it in. Whoever removes the record passes the reply on. Each process holds a lock
//! while it has a part to play, so one that is killed gives its part up by itself:
//!
//! | Locks that are held | The record is for |
//! |---|---|
//! | The stop's | The stop, which prints the reply as its own |
//! | The worker's, and not the stop's | Nobody yet |
//! | Only the waker's | The waker |
//! | None | The next prompt or stop in the project |

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::POLL;
use super::activity::{Activity, Doing};
use super::wake::{self, Order, Waker};
use crate::base::content::Content;
use crate::base::{deadline, disk, hash, limits, secrets};
use crate::change::{FileChange, Part};
use crate::checks::Pace;
use crate::clients::payload::{Audience, Payload, Reply};
use crate::gate;
use crate::hook::stop::StopContext;
use crate::hook::verdict::{Judge, Notes, Reviewed, StoppedTurn};
use crate::hook::{Hook, recorder};
use crate::lang::Source;
use crate::report::messages;
use crate::review::EDITED_SINCE;
use crate::state::{Session, Store};
use crate::tree::Tree;
use crate::trust::Trust;

/// The kind of record that a project's late results are.
const LATE: &str = "late";
/// The locks that the stop and the worker hold for each late result.
const STOP_LOCK: &str = "late-stop";
const WORKER_LOCK: &str = "late-worker";
/// This lock keeps a worker from counting a block while a later stop of its turn takes over.
const COUNT_LOCK: &str = "late-count";

#[derive(Clone, Serialize, Deserialize)]
pub struct LateResult {
    id: String,
    pub session: String,
    /// The root of the project.
    home: PathBuf,
    /// The turn's id in the log, and the start of its prompt.
    turn: String,
    title: String,
    /// The checks that the stop had no result for.
    checks: Vec<String>,
    pub waker: Option<Waker>,
    pub reply: Option<Reply>,
    /// The id of the tree that the reply is about.
    pub tree: Option<String>,
}

/// `T` is the turn, and `N` the notes of its stop so far.
#[derive(Serialize, Deserialize)]
pub struct LateJob<T = StoppedTurn, N = Notes> {
    result: LateResult,
    stopped: T,
    notes: N,
}

/// A review that a stop has left to a worker.
pub struct Deferral<'a> {
    session: &'a Session,
    result: LateResult,
    _lock: File,
}

/// When the stop has to answer. `None` when it waits for the verdict.
pub fn end_of_wait(payload: &Payload, parts: &[Part]) -> Option<Instant> {
    if payload.audience == Audience::Nobody || payload.subagent.is_some() {
        return None;
    }
    let own = parts.iter().find(|part| part.prefix.is_empty());
    let config = gate::config_of(own.or(parts.first())?).ok();
    let usual = (payload.audience == Audience::Watching).then_some(limits::WAIT);
    let wait = config.and_then(|config| config.wait).or(usual)?;
    deadline::extend(wait);
    // The time that it takes to answer counts too.
    Some(Instant::now() + wait.saturating_sub(POLL * 5))
}

/// A turn's new stop takes the place of its earlier one. What is left of other turns becomes a
/// notice, which waits for a stop that lets the agent through.
pub fn before_review(site: &StopContext, turn: &str) {
    let payload = &site.received.payload;
    let Some(session) = site.session.filter(|_| payload.subagent.is_none()) else {
        return;
    };
    if let Some(earlier) = Activity::of(session) {
        Activity::after(Some(earlier), Doing::Stopped).note(session);
    }
    for result in LateResult::all(session.store(), site.home) {
        if result.turn == turn {
            let _lock = session.lock(COUNT_LOCK, "");
            result.remove(session.store());
        } else if result.take_left_over(session.store(), payload)
            && let Some(paragraph) = result.paragraph()
        {
            let _ = session.leave_notice(&result.id, &paragraph);
        }
    }
}

impl LateResult {
    /// These records belong to no agent session, so that one which ends loses none.
    fn records(store: &Store, home: &Path) -> Session {
        store.session(&format!("project {}", home.display()))
    }

    pub fn all(store: &Store, home: &Path) -> Vec<Self> {
        Self::records(store, home).load_all(LATE)
    }

    pub fn load(store: &Store, home: &Path, id: &str) -> Option<Self> {
        Self::records(store, home).load(LATE, id)
    }

    fn save(&self, store: &Store) -> std::io::Result<()> {
        Self::records(store, &self.home).save(LATE, &self.id, self)
    }

    /// Returns whether this process was the one to remove it.
    pub fn remove(&self, store: &Store) -> bool {
        Self::records(store, &self.home).remove(LATE, &self.id)
    }

    /// Whether the stop and the worker have both ended, and this copy is what they left.
    pub fn is_final(&self, store: &Store) -> bool {
        let session = store.session(&self.session);
        let is_locked = |kind: &&str| session.is_locked(kind, &self.id);
        // The worker may have saved its reply since this copy was read.
        let is_current = || {
            let stored = Self::load(store, &self.home, &self.id);
            stored.is_some_and(|stored| stored.reply == self.reply)
        };
        ![STOP_LOCK, WORKER_LOCK].iter().any(is_locked) && is_current()
    }

    /// Removes the record if no hook waits for it, and the hook with this payload can show it to
    /// the user.
    pub fn take_left_over(&self, store: &Store, payload: &Payload) -> bool {
        let session = store.session(&self.session);
        let is_read = payload.audience != Audience::Nobody || payload.session == self.session;
        let has_waker = || {
            self.waker
                .as_ref()
                .is_some_and(|own| own.is_alive(&session))
        };
        is_read && self.is_final(store) && !has_waker() && self.remove(store)
    }

    /// The paragraph for the user, for when the agent is not sent back. `None` when all is well.
    pub fn paragraph(&self) -> Option<String> {
        let text = match &self.reply {
            Some(Reply::Block(reason)) => messages::summary_of_reason(reason),
            Some(Reply::Tell(message)) => messages::paragraphs_of(message),
            Some(_) => return None,
            None => messages::unfinished(&self.checks),
        };
        Some(format!("after the turn \"{}\": {text}", self.title))
    }
}

impl<'a> Deferral<'a> {
    /// `None` when no worker can start, or no hook is there to wake the agent.
    pub fn start(
        site: &StopContext<'a>,
        stopped: &StoppedTurn,
        notes: &mut Notes,
        checks: &[String],
    ) -> Option<Self> {
        let (session, payload) = (site.session?, &site.received.payload);
        let waker = match payload.audience {
            Audience::Watching => Some(Waker::find(site, stopped)?),
            _ => None,
        };
        let result = LateResult {
            id: hash(format!("{} {}", notes.entry.turn, notes.entry.time).as_bytes()),
            session: payload.session.clone(),
            home: site.home.to_owned(),
            turn: notes.entry.turn.clone(),
            title: stopped.turn.title(),
            checks: checks.to_vec(),
            waker,
            reply: None,
            tree: None,
        };
        let own_lock = session.lock(STOP_LOCK, &result.id).ok()?;
        let workers_lock = session.lock(WORKER_LOCK, &result.id).ok()?;
        result.save(session.store()).ok()?;
        // A session whose checks need no approval has no such record yet.
        Activity::after(Activity::of(session), Doing::Stopped).note(session);
        notes.late_id = Some(result.id.clone());
        let job = LateJob {
            result: result.clone(),
            stopped,
            notes: &*notes,
        };
        if let Err(error) = super::Job::Late(job).start(workers_lock) {
            log::debug!("no worker could start, so the stop waits: {error}");
            result.remove(session.store());
            notes.late_id = None;
            return None;
        }
        wake::tell_waker(site, &Order::Await(result.id.clone()));
        Some(Self {
            session,
            result,
            _lock: own_lock,
        })
    }

    /// The worker's reply, unless `end` comes first or the user sends a prompt.
    pub fn wait(self, end: Instant) -> Option<Reply> {
        let (LateResult { home, id, .. }, store) = (&self.result, self.session.store());
        let is_prompted =
            || Activity::of(self.session).is_some_and(|now| now.doing == Doing::Prompted);
        while Instant::now() < end && !is_prompted() {
            std::thread::sleep(POLL);
            let reply = LateResult::load(store, home, id)?.reply;
            if reply.is_some() && self.result.remove(store) {
                return reply;
            }
        }
        None
    }
}

impl LateJob {
    pub(super) fn run(self, hook: &Hook) {
        let Some(store) = &hook.store else { return };
        let (mut result, stopped) = (self.result, self.stopped);
        let session = store.session(&result.session);
        secrets::learn_from(&result.home);
        let mut judge = Judge::new(hook, Some(&session), self.notes);
        let is_wanted =
            || result.home.exists() && LateResult::load(store, &result.home, &result.id).is_some();
        let review = review(&judge, &stopped, &session, &result.home, &is_wanted);
        let _lock = is_wanted().then(|| session.lock(COUNT_LOCK, ""));
        if !is_wanted() {
            result.remove(store);
            return;
        }
        // With no reply, the user is told that the checks did not finish.
        let Some((mut reviewed, tree)) = review else {
            return;
        };
        if !session.is_locked(STOP_LOCK, &result.id) {
            judge.note_that_stop_has_answered();
        }
        let can_wake = |waker: &Waker| waker.is_alive(&session) && waker.is_turn_current();
        let reaches_agent = !judge.is_late || result.waker.as_ref().is_some_and(can_wake);
        let is_paused = Trust::of(Some(store), &result.home).pause().is_some();
        let reason = (reaches_agent && !is_paused)
            .then(|| reviewed.block())
            .flatten();
        judge.conclude(&stopped, reviewed, reason.as_deref());
        if reason.is_some() {
            recorder::note_stop(&session, "", true);
        }
        (result.reply, result.tree) = (Some(judge.reply(reason)), tree);
        let _ = result.save(store);
    }
}

/// Reviews the turn once the agent leaves room for that, and again if the project changes
/// meanwhile. Returns the review and the id of its tree, or `None` if the agent is never idle for
/// long enough.
fn review<'a>(
    judge: &Judge<'a>,
    stopped: &'a StoppedTurn,
    session: &Session,
    home: &Path,
    is_wanted: &(dyn Fn() -> bool + Sync),
) -> Option<(Reviewed<'a>, Option<String>)> {
    let (started, mut outdated) = (Instant::now(), 0);
    let at_stop = stopped.change(Some(session));
    while is_wanted() && started.elapsed() < limits::LATE_TIME && outdated < limits::LATE_TRIES {
        let activity = Activity::of(session)?;
        if activity.duration() < pause_needed(activity) {
            std::thread::sleep(POLL * 5);
            continue;
        }
        let before = Tree::on_disk(home).unwrap_or_default();
        let mut parts = stopped.change(Some(session));
        stopped.widen(&mut parts, edited_since(&at_stop, home), EDITED_SINCE);
        let work = || judge.review(stopped, parts, Pace::Late, None);
        let Some(reviewed) = activity.give_way(session, is_wanted, work) else {
            continue;
        };
        let after = Tree::on_disk(home).ok();
        let is_edited = after
            .iter()
            .any(|after| before.edits_in(after).next().is_some());
        if !is_edited && reviewed.outcome.unfinished.is_empty() {
            return Some((reviewed, after.map(|tree| tree.id(|_| true))));
        }
        outdated += 1;
    }
    None
}

/// The files of a turn that have been edited since, each from its text before that turn. A line
/// that was edited twice belongs to neither turn, so its fault would otherwise never be reported.
fn edited_since(at_stop: &[Part], home: &Path) -> Vec<FileChange> {
    let content = |source: &Option<Arc<Source>>| {
        let bytes = source.as_ref().map(|source| source.bytes().to_vec());
        bytes.map_or(Content::Absent, Content::Bytes)
    };
    let mut edited = Vec::new();
    for part in at_stop.iter().filter(|part| part.change.root == home) {
        for file in part
            .change
            .files
            .iter()
            .filter(|file| file.path == file.old_path())
        {
            let now = disk::read(&home.join(&file.path));
            if now != content(&file.after) {
                let whole = FileChange::between(&file.path, &content(&file.before), &now);
                edited.extend(whole.ok().flatten());
            }
        }
    }
    edited
}

/// How long the agent has to be idle before a late review. A later turn that edits has to end
/// first, but one that is interrupted has no stop, so the wait is limited.
fn pause_needed(activity: Activity) -> Duration {
    match activity.edits {
        _ if activity.is_in_call() => limits::CALL_TIME,
        Some(_) => limits::ABANDONED_TURN,
        None => Duration::ZERO,
    }
}
