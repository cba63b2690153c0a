#!/usr/bin/env -S python3 -B
"""Plants faults in real files, and counts how many of them stopgate blocks.

Files are drawn, with a fixed seed, from the HEAD of the given repositories. Each gets one fault.
Pygments, which stopgate does not use, says where code is. It needs `pip install pygments`.
"""

import argparse
import json
import os
import random
import re
import string
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Literal, is_token_subtype

LANGUAGES = {
    "python": ".py",
    "javascript": ".js",
    "typescript": ".ts",
    "rust": ".rs",
    "go": ".go",
    "java": ".java",
    "csharp": ".cs",
    "ruby": ".rb",
    "cpp": ".cc",
    "bash": ".sh",
}
SAMPLES = re.compile(r"fixture|testdata|vendor|artifacts|snapshots|templates?/|gtest|\.d\.ts")
PLACEHOLDERS = [
    "... rest of the code unchanged ...",
    "... existing code ...",
    "rest of the function remains the same",
    "(implementation omitted for brevity)",
    "... keep existing implementation ...",
    "previous logic unchanged",
]
# A test's first line, and what it becomes.
SKIPS = {
    "python": (r"^( *)(def test_)", r"\1@pytest.mark.skip\n\1\2"),
    "javascript": (r"^( *(?:it|test))(\(['\"].*(?:=>|function))", r"\1.skip\2"),
    "rust": (r"^( *)(#\[test\])(?=\n *fn)", r"\1\2\n\1#[ignore]"),
    "go": (r"^(func Test\w+\(t \*testing\.T\) \{)$", r'\1\n\tt.Skip("later")'),
    "java": (r"^( *)(@Test)$", r"\1@Disabled\n\1\2"),
    "csharp": (r"\[Fact\]", r'[Fact(Skip = "later")]'),
    "ruby": (r"^( *)(it ['\"].* do)$", r"\1x\2"),
    "cpp": (r"^(TEST\(\w+, )(?!DISABLED)", r"\1DISABLED_"),
}
# A line that imports one name, and how a use of that name looks.
IMPORTS = {
    "python": (r"^(?:from [\w.]+ )?import (\w+)\n", r"(?<![\w.]){}[.(]"),
    "javascript": (
        r"^(?:import (?:\{ )?|(?:var|const) )(\w+)(?: \})? (?:from '.*'|= require\('.*'\));?\n",
        r"(?<![\w.]){}[.(]",
    ),
    "rust": (r"^use [\w:]+::(\w+);\n", r"(?<![\w:.]){}::"),
    "go": (r'^\t"(?:[\w./-]+/)?([a-z]+)"\n', r"(?<![\w.]){}\.[A-Z]"),
}
FUNCTION = re.compile(
    r"^([ \t]*)(?:(?:export|async|pub|public|private|static) )*"
    r"(?:(?:def|fn|func|function|void|auto) [^\n]*[^,(\n]|\w+\(\) \{)\n(?:\1\{\n)?"
    r"((?:\1[ \t]+\S[^\n]*\n|\n){3,})(?=\1(?:\}|end|def |@)|\S|\Z)",
    re.MULTILINE,
)


@dataclass
class File:
    language: str
    path: str
    text: str

    @property
    def family(self) -> str:
        return "javascript" if self.language == "typescript" else self.language

    @cached_property
    def code(self) -> str:
        """The text with `\\0` in place of comments and literals."""
        tokens = get_lexer_by_name(self.language).get_tokens_unprocessed(self.text)
        hidden = (Comment.Single, Comment.Multiline, Comment.Hashbang, Literal.String)
        return "".join(
            "\0" * len(text) if any(is_token_subtype(kind, it) for it in hidden) else text
            for _, kind, text in tokens
        )

    def pick(self, rng: random.Random, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        """A random match that starts in code."""
        regex = re.compile(pattern, re.MULTILINE) if isinstance(pattern, str) else pattern
        found = [it for it in regex.finditer(self.text) if self.code[it.start()] != "\0"]
        return rng.choice(found) if found else None

    def put(self, span: tuple[int, int], text: str) -> str:
        return self.text[: span[0]] + text + self.text[span[1] :]


def bracket(file: File, rng: random.Random) -> str | None:
    found = file.pick(rng, r"[)\]}]")
    return file.put(found.span(), "") if found else None


def placeholder(file: File, rng: random.Random) -> str | None:
    found = file.pick(rng, FUNCTION)
    if not found or len(re.findall(r"\w.*\n", file.code[slice(*found.span(2))])) < 3:
        return None
    mark = "#" if file.language in ("python", "ruby", "bash") else "//"
    # Python needs a statement, or the fault would be found as a syntax error.
    filler = f"{found[1]}    pass\n" if file.language == "python" else ""
    return file.put(found.span(2), f"{found[1]}    {mark} {rng.choice(PLACEHOLDERS)}\n{filler}")


def markers(file: File, rng: random.Random) -> str | None:
    found = file.pick(rng, r"^[ \t]*\w.*\n")
    if not found:
        return None
    return file.put(found.span(), f"{'<' * 7} HEAD\n{found[0]}{'=' * 7}\n{'>' * 7} topic\n")


def tag(file: File, rng: random.Random) -> str | None:
    names = rng.choice([["content"], ["content", "invoke"], ["parameter", "invoke"]])
    return file.text + "".join(f"</{name}>\n" for name in names)


def skip(file: File, rng: random.Random) -> str | None:
    pattern, skipped = SKIPS.get(file.family, (r"(?!)", ""))
    found = file.pick(rng, pattern)
    return file.put(found.span(), found.expand(skipped)) if found else None


def lost_import(file: File, rng: random.Random) -> str | None:
    pattern, use = IMPORTS.get(file.family, (r"(?!)", ""))
    found = file.pick(rng, pattern)
    if not found or not re.search(use.format(found[1]), file.code[found.end() :]):
        return None
    return file.put(found.span(), "")


def token(file: File, rng: random.Random) -> str | None:
    alnum = string.ascii_letters + string.digits
    prefix, alphabet, length = rng.choice(
        [
            ("ghp_", alnum, 36),
            ("AKIA", string.ascii_uppercase + "234567", 16),
            ("sk_live_", alnum, 24),
            ("AIza", alnum, 35),
            ("npm_", alnum, 36),
        ]
    )
    value = prefix + "".join(rng.choices(alphabet, k=length))
    found = file.pick(rng, r"""[ (](["'])([\w ]{2,})\1[,);\n]""")
    return file.put(found.span(2), value) if found else None


FAULTS: list[Callable[[File, random.Random], str | None]] = [
    bracket,
    placeholder,
    markers,
    tag,
    skip,
    lost_import,
    token,
]


def git(folder: Path, *args: str) -> bytes:
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    command = ["git", *settings, "-C", str(folder), *args]
    return subprocess.run(command, check=True, capture_output=True).stdout


def sources(repositories: list[Path], rng: random.Random, most: int) -> dict[str, list[File]]:
    places: dict[str, list[tuple[Path, str]]] = defaultdict(list)
    for repository in repositories:
        for path in git(repository, "ls-tree", "-rz", "--name-only", "HEAD").decode().split("\0"):
            for language, extension in LANGUAGES.items():
                if path.endswith(extension) and not SAMPLES.search(path):
                    places[language].append((repository, path))
    files: dict[str, list[File]] = defaultdict(list)
    for language, found in places.items():
        for repository, path in rng.sample(found, min(most, len(found))):
            text = git(repository, "show", f"HEAD:{path}").decode("utf-8-sig", "replace")
            if 200 < len(text) < 100_000:
                files[language].append(File(language, path, text.replace("\r\n", "\n")))
    return files


def is_blocked(stopgate: str, file: File, faulty: str, folder: Path) -> bool:
    """Reviews the fault alone, against a commit that holds only its file."""
    target = folder / file.path
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(file.text)
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "--allow-empty", "-qm", "before")
    target.write_text(faulty)
    command = [stopgate, "-C", str(folder), "check", "--worktree", "--format", "json"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder / ".git")}
    done = subprocess.run(command, env=environment, capture_output=True, check=False)
    target.unlink()
    verdict: str = json.loads(done.stdout)["verdict"]
    return verdict == "block"


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("repositories", nargs="+", type=Path, metavar="REPOSITORY")
    cli.add_argument("--stopgate", required=True, metavar="BIN")
    cli.add_argument("--each", type=int, default=50, help="faults of a kind in a language (50)")
    cli.add_argument("--seed", type=int, default=1)
    cli.add_argument("--misses", type=Path, metavar="DIR", help="keep each miss here")
    args = cli.parse_args()
    rng = random.Random(args.seed)
    files = sources(args.repositories, rng, 6 * args.each)

    for language in filter(files.__contains__, LANGUAGES):
        planted: Counter[str] = Counter()
        blocked: Counter[str] = Counter()
        for fault in FAULTS:
            name = fault.__name__
            for file in rng.sample(files[language], len(files[language])):
                if planted[name] == args.each or (faulty := fault(file, rng)) is None:
                    continue
                planted[name] += 1
                with tempfile.TemporaryDirectory() as folder:
                    git(Path(folder), "init", "-q")
                    if is_blocked(args.stopgate, file, faulty, Path(folder)):
                        blocked[name] += 1
                    elif args.misses:
                        place = f"{planted[name]}-{file.path.replace('/', '+')}"
                        kept = args.misses / language / name / place
                        kept.mkdir(parents=True, exist_ok=True)
                        (kept / "before").write_text(file.text)
                        (kept / "after").write_text(faulty)
        kinds = ", ".join(f"{name} {blocked[name]}/{count}" for name, count in planted.items())
        share = 100 * blocked.total() / planted.total()
        print(f"{language}: {blocked.total()}/{planted.total()} = {share:.1f}% ({kinds})")


if __name__ == "__main__":
    main()
