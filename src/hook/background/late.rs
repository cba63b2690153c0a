//! Finishing the review of a turn whose stop does not wait for it.
//!
//! The stop leaves a [`LateResult`] with no reply among the project's records, and starts a worker
//! that fills it in. Whoever removes the record passes the reply on: the stop while it waits, then
//! the hook that wakes the agent, and else the next prompt or stop of any agent in the project.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::activity::{Activity, Doing};
use super::{POLL, now, since, wake};
use crate::base::{deadline, hash, limits, secrets};
use crate::change::Part;
use crate::checks::Pace;
use crate::clients::payload::{Audience, Reply};
use crate::gate;
use crate::hook::stop::Site;
use crate::hook::verdict::{Judge, Notes, Reviewed, StoppedTurn};
use crate::hook::{Hook, recorder};
use crate::report::messages;
use crate::state::{Session, Store};

/// The kinds of record: a project's late results, and the lock of the worker of each.
const LATE: &str = "late";
const WORKER: &str = "worker";
/// After the end of its wait, a stop may take this long to collect a reply.
const GRACE: Duration = Duration::from_millis(200);

/// How long a stop waits, and what becomes of a failure after that.
#[derive(Clone, Copy)]
pub struct Patience {
    /// In milliseconds since 1970.
    ends: i64,
    pub wakes: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LateResult {
    pub id: String,
    pub session: String,
    /// The root of the project.
    home: PathBuf,
    /// The turn's id in the log, and the start of its prompt.
    turn: String,
    title: String,
    /// The checks that the stop had no result for.
    checks: Vec<String>,
    wait_ends: i64,
    pub waker: Option<wake::Waker>,
    pub reply: Option<Reply>,
}

/// `T` is the turn, and `N` the notes of its stop so far.
#[derive(Serialize, Deserialize)]
pub struct Job<T = StoppedTurn, N = Notes> {
    result: LateResult,
    stopped: T,
    notes: N,
}

/// A review that a stop has left to a worker.
pub struct Deferral<'a> {
    store: &'a Store,
    result: LateResult,
}

impl Patience {
    /// `None` when the stop has to wait for the verdict.
    pub fn of(site: &Site, parts: &[Part]) -> Option<Self> {
        let payload = &site.received.payload;
        if payload.audience == Audience::Nobody || payload.subagent.is_some() {
            return None;
        }
        let own = parts.iter().find(|part| part.prefix.is_empty());
        let config = gate::config_of(own.or(parts.first())?).ok();
        let wakes = payload.audience == Audience::Watching;
        let wait = config.and_then(|config| config.wait);
        let wait = wait.or(wakes.then_some(limits::WAIT))?;
        deadline::extend(wait);
        // The time that it takes to answer counts too.
        let wait = wait.saturating_sub(POLL * 3);
        Some(Self {
            ends: now() + wait.as_millis() as i64,
            wakes,
        })
    }
}

/// A turn's new stop takes the place of its earlier one. What is left of other turns is told.
pub fn before_review(site: &Site, turn: &str, paragraphs: &mut Vec<String>) {
    let is_main_agent = site.received.payload.subagent.is_none();
    let Some(session) = site.session.filter(|_| is_main_agent) else {
        return;
    };
    if Activity::of(session).is_some_and(|activity| activity.doing != Doing::Stopped) {
        Activity::note(session, None, Doing::Stopped);
    }
    let store = session.store();
    for result in LateResult::all(store, site.home) {
        if result.turn == turn {
            result.remove(store);
        } else if result.is_left_over(store) && result.remove(store) {
            paragraphs.extend(result.paragraph());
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

    fn is_awaited(&self) -> bool {
        now() < self.wait_ends
    }

    /// Whether the stop is over and the worker has ended, so that the record stays as it is.
    pub fn is_final(&self, store: &Store) -> bool {
        let is_working = store.session(&self.session).is_locked(WORKER, &self.id);
        let is_as_stored = || {
            let stored = Self::load(store, &self.home, &self.id);
            stored.is_some_and(|stored| stored.reply == self.reply)
        };
        since(self.wait_ends) > GRACE && !is_working && is_as_stored()
    }

    /// Whether it is final, and no hook waits for it.
    pub fn is_left_over(&self, store: &Store) -> bool {
        let session = store.session(&self.session);
        self.is_final(store)
            && !self
                .waker
                .as_ref()
                .is_some_and(|own| own.is_alive(&session))
    }

    /// What the user is told where the agent is not sent back. `None` when all is well.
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
        site: &Site<'a>,
        stopped: &StoppedTurn,
        notes: &mut Notes,
        patience: Patience,
        checks: &[String],
    ) -> Option<Self> {
        let (session, payload) = (site.session?, &site.received.payload);
        let waker = match patience.wakes {
            true => Some(wake::Waker::find(site, stopped)?),
            false => None,
        };
        let result = LateResult {
            id: hash(format!("{} {}", notes.entry.turn, notes.entry.time).as_bytes()),
            session: payload.session.clone(),
            home: site.home.to_owned(),
            turn: notes.entry.turn.clone(),
            title: stopped.turn.title(),
            checks: checks.to_vec(),
            wait_ends: patience.ends,
            waker,
            reply: None,
        };
        let store = session.store();
        let lock = session.try_lock(WORKER, &result.id).ok()??;
        result.save(store).ok()?;
        Activity::note(session, None, Doing::Stopped);
        notes.late_id = Some(result.id.clone());
        let job = Job {
            result: result.clone(),
            stopped,
            notes: &*notes,
        };
        if let Err(error) = super::Job::Late(job).start(lock) {
            log::debug!("no worker could start, so the stop waits: {error}");
            result.remove(store);
            notes.late_id = None;
            return None;
        }
        wake::announce(site, &result.id);
        Some(Self { store, result })
    }

    /// The worker's reply, unless the wait ends first or the user sends a prompt.
    pub fn wait(&self, site: &Site) -> Option<Reply> {
        let LateResult { home, id, .. } = &self.result;
        let last_prompt = || site.recorder.and_then(|recorder| recorder.last_prompt());
        let prompt = last_prompt();
        (site.progress)(&self.result.checks);
        while self.result.is_awaited() && last_prompt() == prompt {
            std::thread::sleep(POLL);
            let reply = LateResult::load(self.store, home, id)?.reply;
            if reply.is_some() && self.result.remove(self.store) {
                return reply;
            }
        }
        None
    }
}

impl Job {
    pub(super) fn run(self, hook: &Hook) {
        let Some(store) = &hook.store else { return };
        let Self {
            mut result,
            stopped,
            notes,
        } = self;
        let session = store.session(&result.session);
        secrets::learn_from(&result.home);
        let mut judge = Judge::new(hook, Some(&session), notes);
        let is_wanted =
            || result.home.exists() && LateResult::load(store, &result.home, &result.id).is_some();
        let reviewed = review(&judge, &stopped, &session, &is_wanted);
        if !is_wanted() {
            result.remove(store);
            return;
        }
        let Some(mut reviewed) = reviewed else { return };
        judge.is_late = !result.is_awaited();
        if judge.is_late {
            judge.notes.paragraphs.clear();
        }
        judge.notes.entry.time = format!("{:.3}", jiff::Timestamp::now());
        let can_wake = |waker: &wake::Waker| waker.is_alive(&session) && waker.is_turn_current();
        let reaches_agent = !judge.is_late || result.waker.as_ref().is_some_and(can_wake);
        let reason = reaches_agent.then(|| reviewed.block()).flatten();
        judge.conclude(&stopped, reviewed, reason.as_deref());
        if reason.is_some() {
            recorder::note_stop(&session, "", true);
        }
        result.reply = Some(judge.reply(reason));
        // If this fails, the user is told that the checks did not finish.
        let _ = result.save(store);
    }
}

/// Reviews the turn on the project as it is, once the agent leaves room for that. `None` when it never does.
fn review<'a>(
    judge: &Judge<'a>,
    stopped: &'a StoppedTurn,
    session: &Session,
    is_wanted: &(dyn Fn() -> bool + Sync),
) -> Option<Reviewed<'a>> {
    let (started, mut pace) = (Instant::now(), Pace::Late);
    while is_wanted() && started.elapsed() < limits::LATE_TIME {
        let activity = Activity::of(session)?;
        let is_in_later_turn = activity.edits.is_some() || activity.is_in_call();
        let patience = match activity.is_in_call() {
            true => limits::CALL_TIME,
            false => limits::ABANDONED_TURN,
        };
        if is_in_later_turn && activity.duration() < patience {
            std::thread::sleep(POLL * 5);
            continue;
        }
        let work = || judge.review(stopped, stopped.change(Some(session)), pace, None);
        match activity.give_way(session, is_wanted, work) {
            Some(reviewed) if reviewed.outcome.unfinished.is_empty() => return Some(reviewed),
            // Someone changed the project meanwhile. Should that go on, the next review says so.
            Some(_) => pace = Pace::Awaited,
            None => {}
        }
    }
    None
}
