//! What a file is: its language, its code, comments and strings, and what parsers find in it.
//!
//! `description.rs` asks the questions, each module of `languages/` answers them for one language,
//! and the other files hold the logic that the answers plug into.

pub mod attributes;
mod brackets;
pub mod breakage;
mod depth;
mod description;
pub mod facts;
mod files;
pub mod functions;
mod languages;
pub mod markers;
pub mod marks;
pub mod modules;
pub mod names;
pub mod pattern;
mod regions;
pub mod role;
pub mod shell_syntax;
mod source;
pub mod suppressions;
pub mod templates;
pub mod testing;
pub mod tree;

pub use description::{Embedded, Feature, Kind, Language, Origin};
pub use files::Files;
pub use languages::shell::SHELL;
pub use regions::Region;
pub use source::Source;
