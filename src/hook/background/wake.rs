//! Passing a late result on: by waking the agent, or with the next prompt.
//!
//! Claude Code starts the waker, `stopgate hook --wake`, beside each stop and does not wait for it.
//! If that exits with 2, its text becomes a prompt. The prompt hook sees that first. It lets a
//! block of the current turn through, and refuses anything else, which shows it to the user alone.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::POLL;
use super::late::LateResult;
use crate::base::limits;
use crate::clients::payload::{Audience, Payload, Reply};
use crate::clients::transcripts;
use crate::hook::stop::StopContext;
use crate::hook::verdict::StoppedTurn;
use crate::report::messages;
use crate::state::{Session, Store};
use crate::tree::Tree;
use crate::turn::{self, WAKE_UP};

/// The kinds of record: the waker's lock, what the stop tells the waker, and the wake-up under way.
const WAKER: &str = "waker";
const ORDER: &str = "waker-order";
const WAKING: &str = "waking";
/// How much later than the stop hook the client may start the waker.
const START_TIME: Duration = Duration::from_millis(500);

/// The waker of one stop, and the turn that it may wake the agent for.
#[derive(Clone, Serialize, Deserialize)]
pub struct Waker {
    name: String,
    transcript: PathBuf,
    turn_key: String,
}

/// What a stop tells its waker.
#[derive(Serialize, Deserialize)]
pub enum Order {
    /// The stop has settled everything.
    End,
    /// The waker is to wait for the late result with this id.
    Await(String),
}

#[derive(Serialize, Deserialize)]
struct Waking {
    /// The installation whose waker woke the agent.
    via: String,
    waker: Waker,
    /// The id of the tree that failed.
    tree: Option<String>,
}

/// The name that a stop hook and its waker have in common. `None` where no waker runs.
fn name_of(payload: &Payload, via: &str) -> Option<String> {
    let is_woken = payload.audience == Audience::Watching && payload.subagent.is_none();
    let prompt = payload.turn_id.as_deref().unwrap_or_default();
    is_woken.then(|| format!("{via}-{prompt}"))
}

impl Waker {
    /// `None` when the installation or the client has none.
    pub fn find(site: &StopContext, stopped: &StoppedTurn) -> Option<Self> {
        let waker = Self {
            name: name_of(&site.received.payload, &site.hook.via)?,
            transcript: stopped.file.clone(),
            turn_key: stopped.turn.key.clone(),
        };
        let started = Instant::now();
        while !waker.is_alive(site.session?) {
            if started.elapsed() > START_TIME {
                log::debug!("no hook is there to wake the agent, so the stop waits");
                return None;
            }
            std::thread::sleep(POLL / 4);
        }
        Some(waker)
    }

    pub fn is_alive(&self, session: &Session) -> bool {
        session.is_locked(WAKER, &self.name)
    }

    /// Whether the user has neither interrupted the turn nor gone on to another.
    pub fn is_turn_current(&self) -> bool {
        let last = transcripts::last_turn(&self.transcript);
        last.is_ok_and(|turn| turn.key == self.turn_key && !turn.is_interrupted)
    }
}

pub fn tell_waker(site: &StopContext, order: &Order) {
    let name = name_of(&site.received.payload, &site.hook.via);
    if let Some((session, name)) = site.session.zip(name) {
        // A waker that hears nothing ends by itself.
        let _ = session.save(ORDER, &name, order);
    }
}

/// Does the waker's work. Returns the text to wake the agent with, if there is any.
pub fn wait(payload: &Payload, via: &str, session: &Session, home: &Path) -> Option<String> {
    let name = name_of(payload, via)?;
    let _lock = session.lock_shared(WAKER, &name).ok()?;
    let Order::Await(id) = await_order(session, &name) else {
        return None;
    };
    let Some(result) = await_result(session.store(), home, &id) else {
        let is_state_lost = home.exists() && !session.path(WAKER, &name).exists();
        let message = messages::message(&[messages::STATE_LOST.to_owned()])?;
        return is_state_lost.then(|| format!("{WAKE_UP}\n{message}"));
    };
    let text = match (&result.reply, result.waker.clone()) {
        (Some(Reply::Block(reason)), Some(waker)) if waker.is_turn_current() => {
            let (via, tree) = (via.to_owned(), result.tree.clone());
            let _ = session.save(WAKING, "", &Waking { via, waker, tree });
            reason.clone()
        }
        _ => messages::message(&[result.paragraph()?])?,
    };
    Some(format!("{WAKE_UP}\n{text}"))
}

fn await_order(session: &Session, name: &str) -> Order {
    let started = Instant::now();
    while started.elapsed() < limits::STOP_TIME {
        if let Some(order) = session.load(ORDER, name) {
            session.remove(ORDER, name);
            return order;
        }
        std::thread::sleep(POLL);
    }
    Order::End
}

/// `None` when another process takes the result.
fn await_result(store: &Store, home: &Path, id: &str) -> Option<LateResult> {
    while let Some(result) = LateResult::load(store, home, id) {
        if result.is_final(store) {
            return result.remove(store).then_some(result);
        }
        std::thread::sleep(POLL * 2);
    }
    None
}

fn tree_id(home: &Path) -> Option<String> {
    Some(Tree::on_disk(home).ok()?.id(|_| true))
}

/// The prompt hook's answer to a wake-up with this text. `None` when that is for another
/// installation to give.
pub fn admit(text: &str, via: &str, session: Option<&Session>, home: &Path) -> Option<Reply> {
    if !turn::is_own_reason(text) {
        return Some(Reply::Refuse(text.to_owned()));
    }
    let waking = session.and_then(|session| session.load::<Waking>(WAKING, ""));
    let summary = messages::summary_of_reason(text);
    let tell = |lead: &str| messages::message(&[format!("{lead}{summary}")]);
    match waking.filter(|waking| waking.waker.is_turn_current()) {
        Some(waking) if waking.via != via => None,
        Some(waking) if waking.tree == tree_id(home) => tell("").map(Reply::Tell),
        Some(_) => messages::message(&[messages::OUT_OF_DATE.to_owned()]).map(Reply::Refuse),
        None => tell("after an earlier turn: ").map(Reply::Refuse),
    }
}

/// The prompt hook's answer to any other prompt: the late results that no hook has passed on.
pub fn left_over(payload: &Payload, session: &Session, home: &Path) -> Option<Reply> {
    let store = session.store();
    let mut results = LateResult::all(store, home);
    results.retain(|result| result.take_left_over(store, payload));
    let message = messages::message(&Vec::from_iter(
        results.iter().filter_map(LateResult::paragraph),
    ))?;
    // Another agent has no use for the failures of this one.
    let is_own = |result: &LateResult| result.session == payload.session;
    Some(match results.iter().all(is_own) {
        true => Reply::TellBoth(messages::without_choices(&message)),
        false => Reply::Tell(message),
    })
}
