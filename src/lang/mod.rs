//! What a file is: its language, its code, comments and strings, and what parsers find in it.

pub mod brackets;
pub mod facts;
pub mod functions;
pub mod globals;
mod language;
pub mod modules;
pub mod notebook;
pub mod orphans;
pub mod pattern;
mod regions;
pub mod role;
mod source;
pub mod testing;
pub mod tree;

pub use language::Language;
pub use regions::Region;
pub use source::Source;
