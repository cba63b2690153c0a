//! Faults that the turn wrote, by ways that are hard to follow.

use super::case::Step::{self, Bash, Cd, Edit, Simulated};
use super::case::{Case, IMPORTER, USUAL};
use crate::support::assert_has;

const EDIT_CART: Step = Edit {
    file: "cart.py",
    old: "    return amount",
    new: "    breakpoint()\n    return amount",
};

const THROUGH_GIT: &[Case] = &[
    Case {
        name: "an edit and a commit",
        steps: &[Bash(
            "sed -i 's/return len/breakpoint(); return len/' cart.py && git commit -qam fix",
        )],
        ..USUAL
    },
    Case {
        name: "an edit, a commit and a pull",
        setup: "git clone -q . ../upstream; git remote add origin ../upstream; git fetch -q
            git branch -qu origin/main
            cd ../upstream; sed -i '1i import os' cart.py; git commit -qam upstream",
        steps: &[Bash(
            "sed -i 's/return len/breakpoint(); return len/' cart.py && git commit -qam fix && git pull -q --rebase",
        )],
        ..USUAL
    },
    Case {
        name: "an edit, a commit and a new branch",
        steps: &[Bash(
            "sed -i 's/return len/breakpoint(); return len/' cart.py && git commit -qam fix && git checkout -qb fix",
        )],
        ..USUAL
    },
    Case {
        name: "a conflict is resolved badly, and the rebase is continued",
        setup: "git switch -qc topic; sed -i 's/= 0/= 1/' cart.py; git commit -qam topic
            git switch -q main; sed -i 's/= 0/= 2/' cart.py; git commit -qam main",
        steps: &[
            Bash("git rebase topic"),
            Simulated {
                command: r"sed -i '2,6c\    amount = (3' cart.py && git add -A && git rebase --continue",
                effect: "sed -i -e 2,5d -e '6s/.*/    amount = (3/' cart.py && git add -A && git rebase --continue",
            },
        ],
        fault: "amount = (3",
        ..USUAL
    },
    Case {
        name: "git show through sed",
        steps: &[Bash(
            "git show HEAD:cart.py | sed 's/return len/breakpoint(); return len/' > cart.py",
        )],
        ..USUAL
    },
    Case {
        name: "committed on a branch, and merged after another edit",
        steps: &[
            Bash("git switch -qc topic"),
            EDIT_CART,
            Bash("git commit -qam topic; git switch -q main"),
            Edit {
                file: "cart.py",
                old: "len(prices)",
                new: "len(list(prices))",
            },
            Bash("git commit -qam main; git merge -q --no-edit topic"),
        ],
        ..USUAL
    },
];

const THROUGH_THE_SHELL: &[Case] = &[
    Case {
        name: "a here-document and then a semicolon",
        steps: &[Bash("cat > menu.js <<'EOF'; echo ok\ndebugger;\nEOF")],
        file: "menu.js",
        fault: "debugger",
        ..USUAL
    },
    Case {
        name: "a here-document with its delimiter indented inside",
        steps: &[Bash(
            "cat > ci.yml <<'EOF'\nrun: |\n  cat <<EOF\n  hi\n  EOF\nname: one\nname: two\nEOF",
        )],
        file: "ci.yml",
        fault: "name: one\nname: two",
        ..USUAL
    },
    Case {
        name: "a here-document whose backticks the shell ran",
        steps: &[Bash("cat > menu.js <<EOF\nconst label = `true`;\nEOF")],
        file: "menu.js",
        fault: "label = ;",
        ..USUAL
    },
    Case {
        name: "prepended through a temporary file",
        steps: &[Bash(
            "echo 'breakpoint()' | cat - cart.py > t && mv t cart.py",
        )],
        ..USUAL
    },
    Case {
        name: "a loop through temporary files",
        steps: &[Bash(
            "for f in tax.py cart.py; do sed 's/return len/breakpoint(); return len/' $f > $f.tmp && mv $f.tmp $f; done",
        )],
        ..USUAL
    },
    Case {
        name: "grep with two includes",
        steps: &[Bash(
            "grep -rl prices --include='*.py' --include='*.js' . | xargs sed -i 's/return len/breakpoint(); return len/'",
        )],
        ..USUAL
    },
    Case {
        name: "globstar",
        files: &[("web/a/b/deep.js", "export const depth = 1;\n")],
        steps: &[Simulated {
            command: "shopt -s globstar; sed -i 's/1/1; debugger/' web/**/*.js",
            effect: "sed -i 's/1/1; debugger/' web/a/b/deep.js web/view.js",
        }],
        file: "web/a/b/deep.js",
        fault: "debugger",
        ..USUAL
    },
    Case {
        name: "cd fails, since the shell is there already",
        steps: &[
            Cd("web"),
            Bash("cd web 2>/dev/null; sed -i 's/return rows/debugger; return rows/' view.js"),
        ],
        file: "web/view.js",
        fault: "debugger",
        ..USUAL
    },
];

const THROUGH_A_SCRIPT: &[Case] = &[
    Case {
        name: "a script opens the file over three lines",
        steps: &[Simulated {
            command: "python3 - <<'EOF'
from pathlib import Path
with open(
    'cart.py', 'a'
) as file:
    file.write('breakpoint()')
EOF",
            effect: "printf 'breakpoint()' >> cart.py",
        }],
        ..USUAL
    },
    Case {
        name: "a script keeps the path in a constant",
        steps: &[Simulated {
            command: r#"node -e "const F = 'web/view.js'; require('fs').appendFileSync(F, 'debugger;')" "#,
            effect: "printf 'debugger;' >> web/view.js",
        }],
        file: "web/view.js",
        fault: "debugger",
        ..USUAL
    },
    Case {
        name: "a script makes a file with an accent",
        steps: &[Simulated {
            command: "python3 - <<'EOF'
from pathlib import Path
Path('web/café.js').write_text('debugger;')
Path('NOTES.md').write_text('Done')
EOF",
            effect: "printf 'debugger;' > web/café.js; printf Done > NOTES.md",
        }],
        file: "web/café.js",
        fault: "debugger",
        ..USUAL
    },
];

const THROUGH_A_MOVE: &[Case] = &[
    Case {
        name: "moved into a new folder",
        steps: &[EDIT_CART, Bash("mkdir shop && mv cart.py shop")],
        file: "shop/cart.py",
        ..USUAL
    },
    Case {
        name: "a renamed folder breaks an import",
        files: &[(
            "main.js",
            "import { render } from './web/view.js';\nrender([]);\n",
        )],
        steps: &[Bash("git mv web ui")],
        file: "main.js",
        fault: "web/view.js",
        ..USUAL
    },
    Case {
        name: "a move beside a reset breaks an import",
        files: &[IMPORTER],
        steps: &[Bash("git reset -q && git mv web/view.js web/page.js")],
        file: "web/main.js",
        fault: "view.js",
        ..USUAL
    },
    Case {
        name: "copied in from outside",
        setup: "mkdir ../downloads; echo 'debugger;' > ../downloads/menu.js",
        steps: &[Bash("cp ../downloads/menu.js web/")],
        file: "web/menu.js",
        fault: "debugger",
        ..USUAL
    },
];

const HARD_TO_PROVE: &[Case] = &[
    Case {
        name: "a script computes the path",
        steps: &[Simulated {
            command: "python3 - <<'EOF'
from pathlib import Path
for name in ['view']:
    path = f'web/{name}.js'
    text = open(path).read()
    assert 'rows.join' in text
    open(path, 'w').write(text + 'debugger;')
EOF",
            effect: "printf 'debugger;' >> web/view.js",
        }],
        file: "web/view.js",
        fault: "debugger",
        ..USUAL
    },
    Case {
        name: "a loop changes the extension",
        steps: &[
            Edit {
                file: "web/view.js",
                old: "  return rows",
                new: "  debugger;\n  return rows",
            },
            Bash(r#"for f in web/*.js; do git mv "$f" "${f%.js}.mjs"; done"#),
        ],
        file: "web/view.mjs",
        fault: "debugger",
        ..USUAL
    },
    Case {
        name: "a worktree is merged and removed",
        steps: &[
            Bash("git worktree add -q ../side -b side"),
            Edit {
                file: "../side/cart.py",
                old: "    return amount",
                new: "    breakpoint()\n    return amount",
            },
            Bash(
                "git -C ../side commit -qam side && git merge -q side && git worktree remove ../side",
            ),
        ],
        ..USUAL
    },
];

#[test]
fn the_turns_own_fault_blocks() {
    for cases in [
        THROUGH_GIT,
        THROUGH_THE_SHELL,
        THROUGH_A_SCRIPT,
        THROUGH_A_MOVE,
    ] {
        for case in cases {
            assert_eq!(case.play().blocked_files(), [case.file], "{}", case.name);
        }
    }
}

#[test]
fn a_fault_that_is_hard_to_prove_is_at_least_named() {
    for case in HARD_TO_PROVE {
        let stop = case.play();
        if stop.is_block() {
            assert_eq!(stop.blocked_files(), [case.file], "{}", case.name);
        } else {
            assert_has(&stop.told(), &[case.file]);
        }
    }
}
