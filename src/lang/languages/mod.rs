//! One module for each language, or for a family of dialects.

mod braced;
pub mod c;
pub mod csharp;
mod documents;
pub mod go;
pub mod java;
mod javascript;
mod json;
mod notebook;
mod python;
mod ruby;
mod rust;
pub mod shell;
mod toml;
mod unparsed;
mod xml;
mod yaml;

pub use unparsed::UNKNOWN;

use super::Language;

pub static ALL: &[&Language] = &[
    &python::PYTHON,
    &javascript::JAVASCRIPT,
    &javascript::TYPESCRIPT,
    &javascript::TSX,
    &rust::RUST,
    &go::GO,
    &java::JAVA,
    &csharp::CSHARP,
    &ruby::RUBY,
    &c::C,
    &c::CPP,
    &shell::SHELL,
    &json::JSON,
    &yaml::YAML,
    &toml::TOML,
    &notebook::NOTEBOOK,
    &documents::MARKDOWN,
    &documents::PROSE,
    &javascript::COMPONENT,
    &xml::XML,
    &braced::STYLES,
    &braced::KOTLIN_AND_SWIFT,
    &braced::PHP,
    &unparsed::MARKUP,
    &unparsed::SLASH_COMMENTS,
    &unparsed::HASH_COMMENTS,
    &unparsed::DASH_COMMENTS,
];
