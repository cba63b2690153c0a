//! `stopgate init`.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::Here;
use super::output::print;
use crate::base::disk;
use crate::change::gate_files::CONFIG_NAMES;

const START: &str = r#"# stopgate's config. Every key is optional; `stopgate rules` lists the rules.

# How often one turn may be sent back before it is handed to you.
max_reworks: 3

# Files that are never reviewed, in gitignore's syntax.
# exclude: ["vendor/**"]

# A rule's level: block, warn or off.
# rules:
#   debugger: warn
#   secret: { level: block, exclude: ["docs/examples/**"] }

# The project's own rules, by regex, by structural pattern or by path.
# criteria:
#   - id: no-any
#     paths: ["src/**/*.ts"]
#     regex: '\bas any\b'
#     in: code
#     message: Give the value a real type.
#   - id: frozen-migrations
#     paths: ["migrations/**"]
#     forbid: [modify, delete]
#     message: Add a new migration instead.

# The project's own tools. They run after `stopgate trust`.
# checks:
"#;
const END: &str = r#"
# A model that reads the diff. It too runs after `stopgate trust`.
# reviewer:
#   run: claude -p --tools "" --strict-mcp-config --no-session-persistence
#   criteria: ["Every new endpoint checks the caller's permissions."]
"#;

struct Proposal {
    id: &'static str,
    /// Files that show the tool is in use, each with a text that it must hold.
    signs: &'static [(&'static str, &'static str)],
    paths: &'static str,
    run: &'static str,
}

const PYTHON: &str = r#""*.py""#;
const SCRIPTS: &str = r#""*.js", "*.jsx", "*.mjs", "*.ts", "*.tsx""#;
const PROPOSALS: &[Proposal] = &[
    Proposal {
        id: "ruff",
        signs: &[
            ("ruff.toml", ""),
            (".ruff.toml", ""),
            ("pyproject.toml", "ruff"),
            (".pre-commit-config.yaml", "ruff"),
        ],
        paths: PYTHON,
        run: "ruff check --no-fix --output-format concise {files}",
    },
    Proposal {
        id: "mypy",
        signs: &[
            ("mypy.ini", ""),
            ("pyproject.toml", "mypy"),
            ("setup.cfg", "[mypy"),
        ],
        paths: PYTHON,
        run: "mypy {files}",
    },
    Proposal {
        id: "pytest",
        signs: &[
            ("pytest.ini", ""),
            ("conftest.py", ""),
            ("tests/conftest.py", ""),
            ("pyproject.toml", "pytest"),
            ("setup.cfg", "pytest"),
        ],
        paths: PYTHON,
        run: "pytest -q",
    },
    Proposal {
        id: "tsc",
        signs: &[("tsconfig.json", "")],
        paths: r#""*.ts", "*.tsx""#,
        run: "npx --no -- tsc --noEmit --pretty false",
    },
    Proposal {
        id: "eslint",
        signs: &[
            ("package.json", "\"eslint\""),
            ("eslint.config.js", ""),
            ("eslint.config.mjs", ""),
            (".eslintrc.json", ""),
        ],
        paths: SCRIPTS,
        run: "npx --no -- eslint --format json {files}",
    },
    Proposal {
        id: "vitest",
        signs: &[("package.json", "\"vitest\"")],
        paths: SCRIPTS,
        run: "npx --no -- vitest run",
    },
    Proposal {
        id: "jest",
        signs: &[("package.json", "\"jest\"")],
        paths: SCRIPTS,
        run: "npx --no -- jest",
    },
    Proposal {
        id: "clippy",
        signs: &[("Cargo.toml", "")],
        paths: r#""*.rs""#,
        run: "cargo clippy --all-targets --message-format json",
    },
    Proposal {
        id: "go-vet",
        signs: &[("go.mod", "")],
        paths: r#""*.go""#,
        run: "go vet ./...",
    },
    Proposal {
        id: "rubocop",
        signs: &[(".rubocop.yml", "")],
        paths: r#""*.rb""#,
        run: "rubocop --format emacs {files}",
    },
];
const EXAMPLE: Proposal = Proposal {
    id: "tests",
    signs: &[],
    paths: r#""src/**""#,
    run: "make test",
};

impl Proposal {
    fn is_used_in(&self, root: &Path) -> bool {
        self.signs.iter().any(|(file, text)| {
            disk::read(&root.join(file))
                .bytes()
                .is_some_and(|bytes| crate::base::text::decode(bytes).contains(text))
        })
    }

    fn lines(&self) -> String {
        format!(
            "#   - id: {}\n#     paths: [{}]\n#     run: {}\n",
            self.id, self.paths, self.run
        )
    }
}

pub fn run(here: &Here) -> Result<()> {
    if let Some(name) = CONFIG_NAMES
        .iter()
        .find(|name| here.root().join(name).symlink_metadata().is_ok())
    {
        bail!("{name} exists already, and was left as it is; edit it, or delete it to start again");
    }
    let used: Vec<_> = PROPOSALS
        .iter()
        .filter(|proposal| proposal.is_used_in(here.root()))
        .collect();
    let checks: String = if used.is_empty() {
        EXAMPLE.lines()
    } else {
        used.iter().map(|it| it.lines()).collect()
    };
    let path = here.root().join(CONFIG_NAMES[0]);
    let written = std::fs::File::create_new(&path)
        .and_then(|mut file| file.write_all([START, &checks, END].concat().as_bytes()));
    written.with_context(|| {
        format!(
            "cannot write {}; check its folder's permissions",
            path.display()
        )
    })?;
    print(&format!("Wrote {}.\n", CONFIG_NAMES[0]));
    if !used.is_empty() {
        let ids: Vec<_> = used.iter().map(|proposal| proposal.id).collect();
        print(&format!(
            "It proposes checks for {}: uncomment the ones you want, then run `stopgate trust`.\n",
            ids.join(", ")
        ));
    }
    Ok(())
}
