//! The rework loop, what outlives it, and the user's ways out of it.

mod hand_over;
mod limit;
mod pausing;
mod replies;
mod side_effects;
mod silencing;
#[cfg(target_os = "linux")]
mod watched;
