//! Clients that have no transcript to read, so that their turns come from the hooks' own journal.

mod cursor;
mod gemini;
