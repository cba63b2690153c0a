//! The names of the formats in which a check's output can be read.

use serde::{Deserialize, Deserializer};

use super::values::{Choice, Text};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Format {
    /// Diagnostics in any format that is known by its looks.
    #[default]
    Text,
    Sarif,
    Junit,
    Listing,
    Tsc,
    Mypy,
    Biome,
    EslintJson,
    RuffJson,
    PyrightJson,
    ShellcheckJson,
    SvelteMachine,
    JestJson,
    Vitest,
    BunJunit,
    Pytest,
    Unittest,
    GoVet,
    GoBuild,
    GolangciLint,
    GoTestJson,
    CargoJson,
    CargoTest,
    Nextest,
    Rustfmt,
    Build,
    DotnetUnformatted,
    MochaJson,
    PhpCsFixerJson,
    TerraformJson,
    DjangoMigrations,
}

impl Choice for Format {
    const NOUN: &str = "format";
    const CHOICES: &[(&str, Self)] = &[
        ("text", Self::Text),
        ("sarif", Self::Sarif),
        ("junit", Self::Junit),
        ("listing", Self::Listing),
        ("tsc", Self::Tsc),
        ("mypy", Self::Mypy),
        ("biome", Self::Biome),
        ("eslint-json", Self::EslintJson),
        ("ruff-json", Self::RuffJson),
        ("pyright-json", Self::PyrightJson),
        ("shellcheck-json", Self::ShellcheckJson),
        ("svelte-machine", Self::SvelteMachine),
        ("jest-json", Self::JestJson),
        ("vitest", Self::Vitest),
        ("bun-junit", Self::BunJunit),
        ("pytest", Self::Pytest),
        ("unittest", Self::Unittest),
        ("go-vet", Self::GoVet),
        ("go-build", Self::GoBuild),
        ("golangci-lint", Self::GolangciLint),
        ("go-test-json", Self::GoTestJson),
        ("cargo-json", Self::CargoJson),
        ("cargo-test", Self::CargoTest),
        ("nextest", Self::Nextest),
        ("rustfmt", Self::Rustfmt),
        ("build", Self::Build),
        ("dotnet-format", Self::DotnetUnformatted),
        ("mocha-json", Self::MochaJson),
        ("php-cs-fixer-json", Self::PhpCsFixerJson),
        ("terraform-json", Self::TerraformJson),
        ("django-migrations", Self::DjangoMigrations),
    ];
}

impl<'de> Deserialize<'de> for Format {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        Text::deserialize(value).map(Text::value)
    }
}
