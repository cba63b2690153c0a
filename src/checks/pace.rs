//! Which runs a review may start. `docs/background.md` says when each pace is used.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Pace {
    /// Somebody waits for the verdict, so every run that it needs starts.
    #[default]
    Awaited,
    /// No command starts. A check whose runs are not all stored is left unfinished.
    StoredOnly,
    /// The agent is still editing, so only the baselines of checks that are known to fail run.
    BaselinesAhead,
    /// The agent has not stopped yet, so only isolated runs start.
    Early,
    /// The stop does not wait, so a slow check may also run whole.
    Late,
}

impl Pace {
    pub fn is_in_background(self) -> bool {
        matches!(self, Self::BaselinesAhead | Self::Early | Self::Late)
    }

    /// Whether a command may start that is not isolated, such as a direct check or the reviewer.
    pub fn starts_any_command(self) -> bool {
        matches!(self, Self::Awaited | Self::Late)
    }
}
