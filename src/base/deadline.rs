//! One deadline for the whole process, so that a hook answers before its client gives up on it.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::limits;

struct Clock {
    started: Instant,
    ends: Instant,
}

/// The process's deadline. Only the hook sets one.
static CLOCK: Mutex<Option<Clock>> = Mutex::new(None);

fn clock() -> MutexGuard<'static, Option<Clock>> {
    CLOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn set(time: Duration) {
    let started = Instant::now();
    *clock() = Some(Clock {
        started,
        ends: started + time,
    });
}

/// Adds time for work that has a limit of its own.
pub fn extend(time: Duration) {
    if let Some(clock) = clock().as_mut() {
        clock.ends = (clock.ends + time).min(clock.started + limits::LONGEST_STOP);
    }
}

/// `None` once the deadline has passed.
pub fn time_left() -> Option<Duration> {
    match clock().as_ref() {
        Some(clock) => clock.ends.checked_duration_since(Instant::now()),
        None => Some(Duration::MAX),
    }
}

/// The instant that is `time` from now, or else the last one that leaves the hook enough time to
/// answer.
pub fn within(time: Duration) -> Instant {
    let left = time_left().unwrap_or_default();
    Instant::now() + time.min(left.saturating_sub(limits::ANSWER_TIME))
}
