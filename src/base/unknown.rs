//! The error type for a question that git, a parser or the disk cannot answer. An unknown is
//! reported as "not checked", and is never treated as "no" or "nothing".

use std::fmt;

use super::secrets;

/// A value, or why there is none.
pub type Answer<T> = Result<T, Unknown>;

/// The cause and the remedy, in words for the user.
#[derive(Clone, Debug, PartialEq)]
pub struct Unknown(String);

impl Unknown {
    pub fn because(reason: impl Into<String>) -> Self {
        Self(secrets::redact(&reason.into()))
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Unknown {}
