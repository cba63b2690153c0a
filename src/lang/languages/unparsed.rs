//! Languages with no parser here, known only by their comments.

use super::{java, javascript, shell};
use crate::base::ascii::re;
use crate::lang::description::Recognition;
use crate::lang::regions::{self, CommentMarks, HASH, SLASHES, STARS};
use crate::lang::{Feature, Kind, Language, breakage};

const DASHES: CommentMarks = CommentMarks::to_line_end("--");
pub(super) const TAGS: CommentMarks = CommentMarks {
    opening: "<!--",
    closing: "-->",
};

pub static UNKNOWN: Language = Language {
    name: "unknown",
    family: "unknown",
    includes: &[],
    kind: Kind::Unknown,
    features: &[Feature::HoldsCommands],
    recognition: Recognition {
        aliases: "",
        extensions: "",
        file_names: "",
        interpreters: "",
        content: None,
    },
    grammar: None,
    regions: |_| Vec::new(),
    exact_parser: None,
    breakage: None,
    redefinitions: None,
    embedded: None,
    names: None,
    modules: None,
    tests: None,
    breakpoints: None,
    suppressions: &[],
};

pub static MARKUP: Language = Language {
    name: "markup",
    family: "markup",
    kind: Kind::Markup,
    features: &[],
    recognition: Recognition {
        extensions: "html htm astro erb",

        ..UNKNOWN.recognition
    },
    regions: |source| regions::by_marks(source, &[TAGS, SLASHES, STARS]),
    breakage: Some(|old, new, _| {
        Ok(breakage::by_curly_quotes(
            old,
            new,
            re!(r"<\w[^<>]*\s[\w:-]+=(\xE2\x80[\x98\x99\x9C\x9D])"),
        ))
    }),
    suppressions: javascript::SUPPRESSIONS,
    ..UNKNOWN
};

pub static SLASH_COMMENTS: Language = Language {
    name: "slash-comments",
    family: "slash-comments",
    kind: Kind::Program,
    features: &[Feature::BareWordsAreNames],
    recognition: Recognition {
        extensions: "scala dart groovy gradle proto zig m mm sol",
        ..UNKNOWN.recognition
    },
    regions: |source| regions::by_marks(source, &[SLASHES, STARS]),
    suppressions: &[
        javascript::LINTER_OFF,
        javascript::LINTER_OFF_HERE,
        java::ALL_WARNINGS_OFF,
    ],
    ..UNKNOWN
};

pub static HASH_COMMENTS: Language = Language {
    name: "hash-comments",
    family: "hash-comments",
    kind: Kind::Program,
    features: &[Feature::HoldsCommands],
    recognition: Recognition {
        extensions: "zsh fish bats mk cmake pl r ex exs tf ps1 ini cfg conf env properties nix",
        file_names: "Makefile GNUmakefile makefile Dockerfile Containerfile justfile Justfile .env \
            CMakeLists.txt",
        content: Some(is_zsh),
        ..UNKNOWN.recognition
    },
    regions: |source| regions::by_marks(source, &[HASH]),
    suppressions: &[shell::SHELLCHECK_OFF],
    ..UNKNOWN
};

pub static DASH_COMMENTS: Language = Language {
    name: "dash-comments",
    family: "dash-comments",
    kind: Kind::Program,
    features: &[],
    recognition: Recognition {
        extensions: "sql lua hs elm",
        ..UNKNOWN.recognition
    },
    regions: |source| regions::by_marks(source, &[DASHES, STARS]),
    ..UNKNOWN
};

/// zsh has syntax that the shell grammar misreads.
fn is_zsh(_: &str, text: &str) -> bool {
    text.starts_with("#!") && text.lines().next().is_some_and(|line| line.contains("zsh"))
}
