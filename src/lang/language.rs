//! The table of languages: how each is recognised, parsed and commented.

use crate::base::path;
use crate::base::text::listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Rust,
    Go,
    Java,
    CSharp,
    Ruby,
    C,
    Cpp,
    Shell,
    Json,
    Yaml,
    Toml,
    Notebook,
    Markdown,
    Prose,
    Markup,
    /// Languages with no grammar here, known only by their comments.
    SlashComments,
    HashComments,
    DashComments,
    Unknown,
}
use Language::*;

/// Each language with its name in a config, its extensions, and whole file names.
const TABLE: &[(Language, &str, &str, &str)] = &[
    (Python, "python", "py pyi pyw", ""),
    (JavaScript, "javascript", "js jsx mjs cjs", ""),
    (TypeScript, "typescript", "ts mts cts", ""),
    (Tsx, "tsx", "tsx", ""),
    (Rust, "rust", "rs", ""),
    (Go, "go", "go", ""),
    (Java, "java", "java", ""),
    (CSharp, "csharp", "cs", ""),
    (Ruby, "ruby", "rb rake gemspec", "Gemfile Rakefile"),
    (C, "c", "c", ""),
    (Cpp, "cpp", "h cc cpp cxx hh hpp hxx", ""),
    (Shell, "bash", "sh bash", ""),
    (Json, "JSON", "json jsonc webmanifest", ""),
    (Yaml, "YAML", "yml yaml", ""),
    (Toml, "TOML", "toml", "Pipfile"),
    (Notebook, "notebook", "ipynb", ""),
    (HashComments, "", "", "CMakeLists.txt"),
    (Markdown, "", "md mdx markdown mdc qmd", ""),
    (
        Prose,
        "",
        "txt rst adoc asciidoc org tex",
        "README CHANGELOG LICENSE NEWS",
    ),
    (
        Markup,
        "",
        "html htm xml svg xsd xsl xslt xaml csproj plist vue svelte astro erb",
        "",
    ),
    (
        SlashComments,
        "",
        "kt kts swift scala dart php css scss less groovy gradle proto zig m mm sol",
        "",
    ),
    (
        HashComments,
        "",
        "zsh fish bats mk cmake pl r ex exs tf ps1 ini cfg conf env properties nix",
        "Makefile GNUmakefile makefile Dockerfile Containerfile justfile Justfile .env",
    ),
    (DashComments, "", "sql lua hs elm", ""),
];

const INTERPRETERS: &[(Language, &str)] = &[
    (Python, "python"),
    (JavaScript, "node"),
    (Ruby, "ruby"),
    (Shell, "sh bash dash"),
];

impl Language {
    pub fn of(path: &str, text: &str) -> Self {
        let (name, extension) = (path::name(path), path::extension(path).to_ascii_lowercase());
        // Qt keeps translations, as XML, in `.ts` files.
        if extension == "ts" && text.starts_with("<?xml") {
            return Markup;
        }
        // zsh has syntax that the shell grammar misreads.
        if text.starts_with("#!") && text.lines().next().is_some_and(|line| line.contains("zsh")) {
            return HashComments;
        }
        let by_name = TABLE
            .iter()
            .find(|row| listed(row.2, &extension) || listed(row.3, name));
        by_name
            .map(|row| row.0)
            .or_else(|| Self::of_shebang(text))
            .unwrap_or(Unknown)
    }

    fn of_shebang(text: &str) -> Option<Self> {
        let line = text.strip_prefix("#!")?.lines().next()?;
        line.split([' ', '/']).find_map(|word| {
            let program = word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
            INTERPRETERS
                .iter()
                .find(|row| listed(row.1, program))
                .map(|row| row.0)
        })
    }

    pub fn name(self) -> &'static str {
        TABLE
            .iter()
            .find(|row| row.0 == self)
            .map_or("", |row| row.1)
    }

    /// The languages that have a grammar.
    pub fn parsed() -> impl Iterator<Item = Self> {
        TABLE
            .iter()
            .map(|row| row.0)
            .filter(|language| language.grammar().is_some())
    }

    /// The parsed language with this name or extension.
    pub fn named(name: &str) -> Option<Self> {
        let name = match name.to_ascii_lowercase().as_str() {
            "shell" => "bash".to_owned(),
            "c++" => "cpp".to_owned(),
            "c#" => "csharp".to_owned(),
            "golang" => "go".to_owned(),
            other => other.to_owned(),
        };
        let row = TABLE
            .iter()
            .find(|row| row.1 == name || listed(row.2, &name))?;
        row.0.grammar().map(|_| row.0)
    }

    pub fn grammar(self) -> Option<tree_sitter::Language> {
        let grammar = match self {
            Python => tree_sitter_python::LANGUAGE,
            JavaScript => tree_sitter_javascript::LANGUAGE,
            TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Rust => tree_sitter_rust::LANGUAGE,
            Go => tree_sitter_go::LANGUAGE,
            Java => tree_sitter_java::LANGUAGE,
            CSharp => tree_sitter_c_sharp::LANGUAGE,
            Ruby => tree_sitter_ruby::LANGUAGE,
            C => tree_sitter_c::LANGUAGE,
            Cpp => tree_sitter_cpp::LANGUAGE,
            Shell => tree_sitter_bash::LANGUAGE,
            _ => return None,
        };
        Some(grammar.into())
    }

    /// Opening and closing marks of comments, for languages without a grammar.
    pub(super) fn comment_marks(self) -> &'static [(&'static str, &'static str)] {
        match self {
            SlashComments | Json => &[("//", "\n"), ("/*", "*/")],
            HashComments | Yaml | Toml => &[("#", "\n")],
            DashComments => &[("--", "\n"), ("/*", "*/")],
            Markup => &[("<!--", "-->"), ("//", "\n"), ("/*", "*/")],
            _ => &[],
        }
    }

    /// One value for dialects that share their rules.
    pub fn family(self) -> Self {
        match self {
            TypeScript | Tsx => JavaScript,
            Cpp => C,
            other => other,
        }
    }

    pub fn is_known(self) -> bool {
        self != Unknown
    }

    pub fn is_document(self) -> bool {
        matches!(self, Markdown | Prose)
    }

    /// Whether it is a programming language, as opposed to data, markup or prose.
    pub fn is_program(self) -> bool {
        self.grammar().is_some() || matches!(self, SlashComments | HashComments | DashComments)
    }
}
