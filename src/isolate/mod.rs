//! Running a command where it can harm nothing: it changes no file of the user's, and reaches no
//! other machine and no service on this one. This guards against accidents, not against an
//! attacker.
//!
//! A caller describes the version of the project that a command is to see as a [`View`], and gets a
//! [`Checkout`] to run commands in. How that is done depends on the [`Isolation`] that this machine
//! has. With an overlay, the command runs at the project's own path, and its writes go to a layer
//! that is thrown away. Otherwise it runs on a copy, and the kernel refuses its writes elsewhere.

mod caches;
mod checkout;
mod copy;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(unix)]
mod probe;
mod python;
mod sandbox;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;
mod view;

use serde::{Deserialize, Serialize};

#[cfg(windows)]
pub use self::detect as recall_or_detect;
pub use caches::{ALL_CACHES, CARGO_CACHES, Cache, GO_CACHES};
pub use checkout::Checkout;
#[cfg(unix)]
pub use probe::{detect, recall_or_detect};
pub use python::editable_sources;
pub use view::{Replacement, View};

use crate::base::ascii::re;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Isolation {
    Overlay,
    Landlock,
    Seatbelt,
    #[default]
    None,
}

/// Where a command ran. Two results can only be compared with certainty if their places are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub isolation: Isolation,
    pub is_copy: bool,
}

/// The kinds of system error that a failure's output mentions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Symptoms {
    pub connection: bool,
    /// The errors by which a write fails on or beside an overlay.
    pub file_system: bool,
    pub permission: bool,
}

impl Symptoms {
    pub fn of(text: &str) -> Self {
        let connection = re!(
            r"(?xi) connection\ ?refused | E(?:CONNREFUSED|NETUNREACH|AI_AGAIN|NOTFOUND)\b
                | network\ is\ unreachable | name\ resolution | no\ such\ host | nodename\ nor\ servname
                | name\ or\ service\ not\ known | could\ not\ (?:connect|resolve|translate\ host)
                | (?:can't|cannot|failed\ to|unable\ to)\ (?:connect|reach) | connect\ call\ failed"
        );
        let file_system = re!(
            r"(?xi) read-?only\ (?:file\ ?system|database) | cross-device | too\ large\ for\ defined
                | \bE(?:ROFS|XDEV|OVERFLOW)\b | no\ new\ privileges"
        );
        // An application's own "permission denied" is no error of the system, so the form has to
        // match too.
        let permission = re!(
            r"(?xi) :\ (?:permission\ denied|operation\ not\ permitted) | (?:errno|os\ error|code:)\ (?:1|13)\b
                | \bE(?:ACCES|PERM)\b | unable\ to\ open\ database"
        );
        Self {
            connection: connection.is_match(text),
            file_system: file_system.is_match(text),
            permission: permission.is_match(text),
        }
    }
}

impl Isolation {
    /// Whether a failure with these symptoms may come from this isolation. On Linux it is known
    /// whether any connection `was_denied`.
    pub fn may_cause(self, symptoms: Symptoms, was_denied: bool) -> bool {
        let is_refused_write = symptoms.file_system || symptoms.permission;
        match self {
            Self::Overlay => symptoms.file_system || symptoms.connection && was_denied,
            Self::Landlock => is_refused_write || symptoms.connection && was_denied,
            Self::Seatbelt => is_refused_write || symptoms.connection,
            Self::None => false,
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Overlay => "an overlay, with a network of its own",
            Self::Landlock => "a copy, confined by Landlock and seccomp",
            Self::Seatbelt => "a copy, confined by Seatbelt",
            Self::None => "nothing",
        }
    }
}

#[cfg(windows)]
pub fn detect(
    _project: &std::path::Path,
    _store: Option<&crate::state::Store>,
) -> crate::base::unknown::Answer<Isolation> {
    Err(crate::base::unknown::Unknown::because(
        "Windows has no sandbox that stopgate can use",
    ))
}

/// Does the work of a process that stopgate started for its own use, if this is one.
#[cfg(unix)]
pub fn run_as_helper() -> Option<std::process::ExitCode> {
    let done = match std::env::args_os().nth(1)?.to_str()? {
        crate::exec::supervisor::COMMAND if crate::exec::is_nested() => sandbox::supervise(),
        probe::COMMAND if crate::exec::is_nested() => probe::misbehave(),
        _ => return None,
    };
    let failed = done.inspect_err(|error| eprintln!("{error}")).is_err();
    Some(u8::from(failed).into())
}
