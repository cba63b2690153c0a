//! Random commands, built from parts.

use crate::support::dice::Dice;

/// The files that commands write to.
pub const TARGETS: &[&str] = &[
    "alpha.py",
    "beta.py",
    "lib/gamma.py",
    "lib/my notes.py",
    "app/[id]/page.py",
];

/// The turn's own faults are numbered from here. A lower number is someone else's fault.
pub const FIRST_OWN: usize = 1000;

/// Ways to write a fault. `FILE` is the quoted path, `PYFILE` the path as a Python string,
/// `NAME` the quoted file name, `LINE` the fault, and `NUMBER` the fault's number.
const WRITERS: &[&str] = &[
    "echo 'LINE' >> FILE",
    r#"echo "LINE" 1>>FILE"#,
    r">> FILE printf '%s\n' 'LINE'",
    "cat >> FILE <<'EOF'\nLINE\nEOF",
    "cat <<EOF 2>&1 | tee -a FILE >/dev/null\nEOFError\nLINE\nEOF",
    "cat <<-END >> FILE; true\n\tLINE\n\tEND",
    "tee -a FILE <<< 'LINE' >/dev/null",
    "echo 'LINE' | tr a a >> FILE",
    "sed -i '$a LINE' FILE",
    "sed -i.bak -e '3a LINE' FILE && rm FILE.bak",
    r"sed -Ei 's/^(last_. = 3)/\1\nLINE/' FILE",
    r"perl -pi -e 's/^last/LINE\nlast/' FILE",
    "sed '$a LINE' FILE > tmp.txt && mv tmp.txt FILE",
    r#"awk '{print} END {print "LINE"}' FILE > "$TMPDIR/out" && cp "$TMPDIR/out" FILE"#,
    r#"t=$(mktemp) && { cat FILE; echo 'LINE'; } > "$t" && cat "$t" > FILE"#,
    "echo 'LINE' | cat FILE - > t && mv t FILE",
    r#"f=FILE; echo 'LINE' >> "$f""#,
    r#"files=(FILE); for f in "${files[@]}"; do echo 'LINE' >> "$f"; done"#,
    r#"add() { echo "$2" >> "$1"; }; add FILE 'LINE'"#,
    "find . -name NAME -exec sed -i '$a LINE' {} +",
    "find . -name NAME -print0 | xargs -0 sed -i '$a LINE'",
    r#"find . -name NAME | while read -r f; do echo 'LINE' >> "$f"; done"#,
    "git ls-files | grep -F NAME | xargs -I{} sed -i '$a LINE' {}",
    r#"echo FILE > "$TMPDIR/list"; xargs -d '\n' sed -i '$a LINE' < "$TMPDIR/list""#,
    r#"echo 'LINE' >> "$(ls FILE)""#,
    r#"python3 -c 'import sys; open(sys.argv[1], "a").write("LINE\n")' FILE"#,
    "python3 - <<'EOF' 2>&1 | tail -3\nfrom pathlib import Path\np = Path(PYFILE)\np.write_text(p.read_text() + 'LINE\\n')\nEOF",
    "cat > \"$TMPDIR/fix.sh\" <<'EOF'\necho 'LINE' >> \"$1\"\nEOF\nsh \"$TMPDIR/fix.sh\" FILE",
    r"printf 'fresh = 1\nLINE\n' > newNUMBER.py",
    "mkdir -p madeNUMBER && cd madeNUMBER && echo 'LINE' > part.py && cd ..",
    r#"echo 'LINE' > "$TMPDIR/inNUMBER.py" && mv "$TMPDIR/inNUMBER.py" lib/"#,
    "cp FILE copyNUMBER.py && echo 'LINE' >> copyNUMBER.py",
];

/// Ways to run a writer. `CODE` is the writer as it is, and `QUOTED` the writer as one word.
const WRAPPERS: &[&str] = &[
    "CODE",
    "CODE",
    "(\nCODE\n)",
    "{\nCODE\n} 2>/dev/null",
    "bash -c QUOTED",
    "env LC_ALL=C timeout 20 bash -c QUOTED | cat",
    "eval QUOTED",
    "if [ -d lib ]; then\nCODE\nfi",
    "case x in x)\nCODE\n;; esac",
    "cd nowhere 2>/dev/null\nCODE",
    "(\nCODE\n) &\nwait",
];

/// What may come before the writers. Most of these bring in someone else's fault.
const BEFORE: &[&str] = &[
    "git merge -q --no-edit topic",
    "git checkout -q topic",
    "git cherry-pick topic",
    "git checkout -q topic -- alpha.py",
    "git show topic:lib/gamma.py > lib/gamma.py",
    "git diff main topic | git apply",
    "git stash -q && git stash pop -q",
    "sh make.sh beta.py",
    "find . -name __pycache__ -exec rm -rf {} +",
    "cat alpha.py | grep -c break",
];

/// What may come after the writers.
const AFTER: &[&str] = &[
    "git add -A && git commit -qm work",
    "git add -A && git commit -qm work && git rebase -q topic",
    "git add -A && git commit -qm work && git merge -q --no-edit topic",
    "git commit -qam work && git checkout -q -B other",
    "git stash -q && git stash pop -q",
    "git mv beta.py delta.py",
    "mv lib pkg",
    "sh make.sh alpha.py",
    "exit 3",
];

/// A writer with this filter does not spell out its line, so what it appends cannot be told from
/// what someone else appends at the same moment. Nobody else writes during such a command.
const FILTER: &str = " | tr ";

pub struct Trial {
    /// What the user runs before the turn.
    pub users_setup: String,
    pub command: String,
    /// What the user runs during the call.
    pub users_save: String,
}

impl Trial {
    pub fn random(seed: usize) -> Self {
        let mut dice = Dice::new(seed);
        let mut users_setup = ":".to_owned();
        if dice.chance(30) {
            users_setup = format!("sed -i '4i breakpoint(60)' {}", quote(dice.pick(TARGETS)));
        }
        let mut parts = Vec::new();
        for index in 0..dice.pick(&[0, 1, 1, 1, 2, 3]) {
            parts.push(writer(&mut dice, FIRST_OWN + index));
        }
        let is_spelled_out = !parts.iter().any(|part| part.contains(FILTER));
        if is_spelled_out && dice.chance(40) {
            parts.insert(0, dice.pick(BEFORE).to_owned());
        }
        if dice.chance(40) {
            let mut endings = AFTER.to_vec();
            endings.retain(|ending| is_spelled_out || !ending.contains("make.sh"));
            parts.push(dice.pick(&endings).to_owned());
        }
        if parts.is_empty() {
            parts.push("ls".to_owned());
        }
        let mut users_save = ":".to_owned();
        if is_spelled_out && dice.chance(40) {
            users_save = format!("sed -i '5i breakpoint(70)' {}", quote(dice.pick(TARGETS)));
        }
        Self {
            users_setup,
            command: parts.join("\n"),
            users_save,
        }
    }
}

/// A command that writes the fault with this number.
fn writer(dice: &mut Dice, number: usize) -> String {
    let file = dice.pick(TARGETS);
    let spellings = [
        quote(file),
        format!("\"{file}\""),
        format!("\"./{file}\""),
        format!("\"$PWD/{file}\""),
    ];
    let code = dice
        .pick(WRITERS)
        .replace("PYFILE", &format!("'{file}'"))
        .replace("FILE", &dice.pick(&spellings))
        .replace("NAME", &quote(file.rsplit('/').next().unwrap()))
        .replace("LINE", &format!("breakpoint({number})"))
        .replace("NUMBER", &number.to_string());
    dice.pick(WRAPPERS)
        .replace("CODE", &code)
        .replace("QUOTED", &quote(&code))
}

fn quote(word: &str) -> String {
    shlex::try_quote(word).unwrap().into_owned()
}
