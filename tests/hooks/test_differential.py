"""Commands built from parts, run in real bash, and compared with the disk.

Each fault is a `breakpoint(N)` with a number of its own, so the disk says whose every line is.
COMMANDS sets how many commands are tried, and SEED where their seeds start.
"""

import os
import random
import re
import shlex

import pytest
from driver import Project

COMMANDS = int(os.environ.get("COMMANDS", "150"))
SEED = int(os.environ.get("SEED", "0"))
COMMANDS_A_PROJECT = 25

TARGETS = ["alpha.py", "beta.py", "lib/gamma.py", "lib/my notes.py", "app/[id]/page.py"]
FILES = {
    name: f"first_{index} = 1\nbreakpoint({index})\nmiddle_{index} = 2\n\n\nlast_{index} = 3\n"
    for index, name in enumerate(TARGETS)
}
# A generator is the project's own, so what it writes is no direct edit.
FILES["make.sh"] = "echo 'breakpoint(77)' >> \"$1\"\n"
SETUP = """
git switch -qc topic; sed -i '1i breakpoint(50)' alpha.py lib/gamma.py; git commit -qam topic
git switch -q main; git tag start; git tag topic-start topic
"""
RESET = """
git rebase --abort 2>/dev/null || git merge --abort 2>/dev/null || true
git checkout -qf -B main start; git branch -qf topic topic-start; git clean -qfd; git stash clear
"""
FIRST_OWN = 1000

# FILE is the quoted file, NAME its quoted name alone, and LINE the fault.
WRITERS = [
    "echo 'LINE' >> FILE",
    'echo "LINE" 1>>FILE',
    ">> FILE printf '%s\\n' 'LINE'",
    "cat >> FILE <<'EOF'\nLINE\nEOF",
    "cat <<EOF 2>&1 | tee -a FILE >/dev/null\nEOFError\nLINE\nEOF",
    "cat <<-END >> FILE; true\n\tLINE\n\tEND",
    "tee -a FILE <<< 'LINE' >/dev/null",
    "echo 'LINE' | tr a a >> FILE",
    "sed -i '$a LINE' FILE",
    "sed -i.bak -e '3a LINE' FILE && rm FILE.bak",
    "sed -Ei 's/^(last_. = 3)/\\1\\nLINE/' FILE",
    "perl -pi -e 's/^last/LINE\\nlast/' FILE",
    "sed '$a LINE' FILE > tmp.txt && mv tmp.txt FILE",
    'awk \'{print} END {print "LINE"}\' FILE > "$TMPDIR/out" && cp "$TMPDIR/out" FILE',
    't=$(mktemp) && { cat FILE; echo \'LINE\'; } > "$t" && cat "$t" > FILE',
    "echo 'LINE' | cat FILE - > t && mv t FILE",
    "f=FILE; echo 'LINE' >> \"$f\"",
    'files=(FILE); for f in "${files[@]}"; do echo \'LINE\' >> "$f"; done',
    'add() { echo "$2" >> "$1"; }; add FILE \'LINE\'',
    "find . -name NAME -exec sed -i '$a LINE' {} +",
    "find . -name NAME -print0 | xargs -0 sed -i '$a LINE'",
    "find . -name NAME | while read -r f; do echo 'LINE' >> \"$f\"; done",
    "git ls-files | grep -F NAME | xargs -I{} sed -i '$a LINE' {}",
    "echo FILE > \"$TMPDIR/list\"; xargs -d '\\n' sed -i '$a LINE' < \"$TMPDIR/list\"",
    "echo 'LINE' >> \"$(ls FILE)\"",
    'python3 -c \'import sys; open(sys.argv[1], "a").write("LINE\\n")\' FILE',
    (
        "python3 - <<'EOF' 2>&1 | tail -3\nfrom pathlib import Path\np = Path(PYFILE)\n"
        "p.write_text(p.read_text() + 'LINE\\n')\nEOF"
    ),
    'cat > "$TMPDIR/fix.sh" <<\'EOF\'\necho \'LINE\' >> "$1"\nEOF\nsh "$TMPDIR/fix.sh" FILE',
    "printf 'fresh = 1\\nLINE\\n' > newNUMBER.py",
    "mkdir -p madeNUMBER && cd madeNUMBER && echo 'LINE' > part.py && cd ..",
    'echo \'LINE\' > "$TMPDIR/inNUMBER.py" && mv "$TMPDIR/inNUMBER.py" lib/',
    "cp FILE copyNUMBER.py && echo 'LINE' >> copyNUMBER.py",
]
WRAPPERS = [
    lambda code: code,
    lambda code: code,
    lambda code: f"(\n{code}\n)",
    lambda code: f"{{\n{code}\n}} 2>/dev/null",
    lambda code: f"bash -c {shlex.quote(code)}",
    lambda code: f"env LC_ALL=C timeout 20 bash -c {shlex.quote(code)} | cat",
    lambda code: f"eval {shlex.quote(code)}",
    lambda code: f"if [ -d lib ]; then\n{code}\nfi",
    lambda code: f"case x in x)\n{code}\n;; esac",
    lambda code: f"cd nowhere 2>/dev/null\n{code}",
    lambda code: f"(\n{code}\n) &\nwait",
]
BEFORE = [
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
]
AFTER = [
    "git add -A && git commit -qm work",
    "git add -A && git commit -qm work && git rebase -q topic",
    "git add -A && git commit -qm work && git merge -q --no-edit topic",
    "git commit -qam work && git checkout -q -B other",
    "git stash -q && git stash pop -q",
    "git mv beta.py delta.py",
    "mv lib pkg",
    "sh make.sh alpha.py",
    "exit 3",
]
# What such a writer appends cannot be told from what someone else does at the same moment.
UNSPELLED = " | tr "


def writer(rng, number):
    """A command that writes fault `number`, and the file that it starts from."""
    file, template = rng.choice(TARGETS), rng.choice(WRITERS)
    quoted = rng.choice([shlex.quote(file), f'"{file}"', f'"./{file}"', f'"$PWD/{file}"'])
    parts = {
        "PYFILE": repr(file),
        "FILE": quoted,
        "NAME": shlex.quote(os.path.basename(file)),
        "LINE": f"breakpoint({number})",
        "NUMBER": str(number),
    }
    code = re.sub("|".join(parts), lambda found: parts[found[0]], template)
    return rng.choice(WRAPPERS)(code)


def faults(project):
    """The number of each fault on disk, by its place."""
    found = project.run("grep -rn --include='*.py' breakpoint .").stdout
    places = re.findall(r"(?m)^\./(.+:\d+):\s*breakpoint\((\d+)\)", found)
    return {place: int(number) for place, number in places}


def play(project, seed):
    rng = random.Random(seed)
    project.sh(RESET)
    if rng.random() < 0.3:
        project.sh(f"sed -i '4i breakpoint(60)' {shlex.quote(rng.choice(TARGETS))}")
    parts = [writer(rng, FIRST_OWN + index) for index in range(rng.choice([0, 1, 1, 1, 2, 3]))]
    is_spelled = not any(UNSPELLED in part for part in parts)
    if is_spelled and rng.random() < 0.4:
        parts.insert(0, rng.choice(BEFORE))
    if rng.random() < 0.4:
        parts.append(rng.choice([step for step in AFTER if is_spelled or "make" not in step]))
    command = "\n".join(parts) or "ls"
    save = ":"
    if is_spelled and rng.random() < 0.4:
        save = f"sed -i '5i breakpoint(70)' {shlex.quote(rng.choice(TARGETS))}"

    agent = project.agent()
    agent.during(command, save)
    reply = agent.stop()
    on_disk = faults(project)
    own = {place for place, number in on_disk.items() if number >= FIRST_OWN}
    story = f"seed {seed}, while the user runs `{save}`:\n{command}\n{reply.text}"
    blocked = {entry.rpartition(" ")[0] for entry in reply.blocks}
    assert blocked <= own, f"blocks on a line that it did not write; {story}"
    assert reply.kind != "allow" or not own, f"passes in silence; {story}"
    return len(own), len(blocked)


@pytest.mark.parametrize("first", range(SEED, SEED + COMMANDS, COMMANDS_A_PROJECT))
def test_a_stop_agrees_with_the_disk(first):
    project = Project(FILES, setup=SETUP, base={})
    counts = [play(project, seed) for seed in range(first, first + COMMANDS_A_PROJECT)]
    written, blocked = map(sum, zip(*counts, strict=True))
    print(f"{blocked} of {written} faults blocked")
    # A warning is allowed, and is no reason to stop proving.
    assert blocked >= 0.75 * written
    project.close()
