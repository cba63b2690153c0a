//! One version of a file, as it was found on disk, in git or in a snapshot.

use std::borrow::Cow;

use super::limits;
use super::text::decode;
use super::unknown::Unknown;

/// How much of a file's start decides whether it is binary, as in git.
pub const SNIFFED_BYTES: usize = 8000;

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// The path does not exist, or is not a regular file.
    Absent,
    Bytes(Vec<u8>),
    Unreadable(Unknown),
}

impl Content {
    /// Whether the file exists but its real bytes are not available, because it is unreadable or
    /// too large.
    pub fn is_unread(&self) -> bool {
        match self {
            Self::Absent => false,
            Self::Bytes(bytes) => {
                bytes.starts_with(b"\0") && str::from_utf8(bytes).is_ok_and(is_stand_in)
            }
            Self::Unreadable(_) => true,
        }
    }

    /// The content of a file that is past the size limit. Rules do not read binary files, so a
    /// binary one gets a short stand-in that changes with its size.
    pub fn oversized(size: u64, is_binary: bool) -> Self {
        if is_binary {
            return Self::Bytes(format!("\0{size}").into_bytes());
        }
        let limit = limits::megabytes(limits::FILE_BYTES);
        Self::unreadable(format!(
            "larger than {limit}; list it under `exclude` to skip it without this notice"
        ))
    }

    pub fn unreadable(reason: impl Into<String>) -> Self {
        Self::Unreadable(Unknown::because(reason))
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<Cow<'_, str>> {
        self.bytes().map(decode)
    }

    pub fn size(&self) -> usize {
        self.bytes().map_or(0, <[u8]>::len)
    }
}

impl From<Unknown> for Content {
    fn from(unknown: Unknown) -> Self {
        Self::Unreadable(unknown)
    }
}

/// Whether `text` is what [`Content::oversized`] puts in a binary file's place.
pub fn is_stand_in(text: &str) -> bool {
    let size = text.strip_prefix('\0');
    size.is_some_and(|size| size.parse::<u64>().is_ok())
}

/// A binary stand-in that differs whenever `identity` does.
pub fn stand_in_for(identity: &[u8]) -> Content {
    let hash = blake3::hash(identity);
    Content::oversized(u64::from_le_bytes(hash.as_bytes().as_chunks().0[0]), true)
}
