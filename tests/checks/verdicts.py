"""What the tests ask of a verdict, and a way to see which tools ran."""

import glob
import hashlib
import json
import os
import re

OLD_FILE = re.compile(r"(?i)(^|/)(legacy|untidy)\.\w+$")
OLD_TEST = re.compile(r"(?i)known.?red")


def findings(reply):
    """(path, line) of each finding of a stop that must have blocked."""
    assert reply.kind == "block", reply
    return [
        (path, int(line)) for path, line in re.findall(r"(?m)^\d+\. (.+?):(\d+) \[", reply.text)
    ]


def line_of(p, path, text):
    (line,) = [n for n, it in enumerate(p.read(path).splitlines(), 1) if text in it]
    return line


def blames_nothing_old(reply, but=None):
    old = [it for it in findings(reply) if OLD_FILE.search(it[0]) and it != but]
    assert not old and not OLD_TEST.search(reply.text), f"an old fault is blamed: {reply.text}"


def blocks_at(p, reply, path, text):
    """It blocks at the line of `path` that holds `text`."""
    place = (path, line_of(p, path, text))
    assert place in findings(reply), f"expected {place}: {reply.text}"
    blames_nothing_old(reply, but=place)


def blocks_in(reply, path):
    """It blocks at any line of this file, and in no other."""
    assert {it for it, _ in findings(reply)} == {path}, reply.text


def blocks_test(reply, name):
    blames_nothing_old(reply)
    assert name in reply.text, f"{name} is not named: {reply.text}"


def fixes(reply):
    """The commands that the `fix:` lines may hold: whole, or between backticks."""
    lines = re.findall(r"(?m)^\s*fix: (?:[Rr]un:? )?(.+)$", reply.text)
    return [it for line in lines for it in re.findall(r"`([^`]+)`", line) or [line]]


def check(p, arguments):
    """The exit code and the JSON of `stopgate check`."""
    done = p.run(f"stopgate check --format json {arguments}", timeout=600)
    assert done.returncode in (0, 1), done.stderr
    return done.returncode, json.loads(done.stdout)


def check_blocks_at(p, arguments, path, line):
    code, review = check(p, arguments)
    places = [(it["path"], it["line"]) for it in review["findings"] if it["level"] == "block"]
    assert code == 1 and (path, line) in places, review
    assert not [it for it, _ in places if OLD_FILE.search(it)], review


def check_is_clean(p, arguments):
    code, review = check(p, arguments)
    assert (code, review["findings"], review["unchecked"]) == (0, [], []), review


def contents(p):
    """Every file and link of the project, ignored ones included, outside `.git`."""
    found = {}
    for folder, folders, names in os.walk(p.root):
        folders[:] = [it for it in folders if it != ".git"]
        for path in (os.path.join(folder, it) for it in names + folders):
            if os.path.islink(path):
                found[path] = os.readlink(path)
            elif os.path.isfile(path):
                with open(path, "rb") as f:
                    found[path] = hashlib.sha1(f.read()).hexdigest()
    return found


def is_unchanged(p, before):
    after = contents(p)
    changed = sorted(
        os.path.relpath(it, p.root) for it in {*before, *after} if before.get(it) != after.get(it)
    )
    assert not changed, changed[:10]


def runs(p):
    """The checks that have run so far. Each run leaves a log, and a later run a newer one."""
    return {(log, os.stat(log).st_mtime_ns) for log in glob.glob(f"{p.state}/v1/results/*.log")}


def checks_of_last_turn(p):
    return set(re.findall(r"(?m)^ *check: ([\w-]+),", p.sh("stopgate log --last")))
