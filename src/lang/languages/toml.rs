//! TOML.

use crate::lang::description::Recognition;
use crate::lang::facts::Facts;
use crate::lang::regions::{self, HASH};
use crate::lang::{Feature, Kind, Language, Source, breakage};

pub static TOML: Language = Language {
    name: "toml",
    family: "toml",
    includes: &[],
    kind: Kind::Data,
    features: &[Feature::HoldsCommands, Feature::CommentsAreCertain],
    recognition: Recognition {
        aliases: "",
        extensions: "toml",
        file_names: "Pipfile",
        interpreters: "",
        content: None,
    },
    grammar: None,
    regions: |source| regions::by_marks(source, &[HASH]),
    exact_parser: Some(facts),
    breakage: Some(breakage::by_exact_parser),
    redefinitions: None,
    embedded: None,
    names: None,
    modules: None,
    tests: None,
    breakpoints: None,
    suppressions: &[],
};

fn facts(source: &Source) -> Facts {
    let Err(error) = toml::de::DeTable::parse(&source.text) else {
        return Facts::default();
    };
    let offset = error.span().map_or(0, |span| span.start);
    Facts::broken(source.line_at(offset), error.message())
}
