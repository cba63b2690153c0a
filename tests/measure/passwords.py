#!/usr/bin/env -S python3 -B
"""Assigns random passwords in a staged file, and counts how many of them stopgate blocks."""

import argparse
import json
import os
import random
import string
import subprocess
import tempfile
from pathlib import Path

ALPHABETS = {
    "lower case": string.ascii_lowercase,
    "upper case": string.ascii_uppercase,
    "letters": string.ascii_letters,
    "lower case and digits": string.ascii_lowercase + string.digits,
    "letters and digits": string.ascii_letters + string.digits,
    "hexadecimal": string.digits + "abcdef",
    "Base64": string.ascii_letters + string.digits + "+/",
    "Django's": string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)",
    "printable": string.ascii_letters + string.digits + string.punctuation,
}
LENGTHS = [14, 16, 20, 32, 50]


def blocked(stopgate: str, passwords: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        lines = [f"DB_PASSWORD = {password!r}\n" for password in passwords]
        Path(folder, "settings.py").write_text("".join(lines))
        subprocess.run(["git", "init", "-q", folder], check=True)
        command = [stopgate, "-C", folder, "check", "--worktree", "--format", "json"]
        environment = {"PATH": os.environ["PATH"], "HOME": folder}
        done = subprocess.run(command, env=environment, capture_output=True, check=False)
    findings = json.loads(done.stdout)["findings"]
    return sum(it["rule"] == "secret" and it["level"] == "block" for it in findings)


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("--stopgate", required=True, metavar="BIN")
    cli.add_argument("--each", type=int, default=1000, help="of an alphabet and a length (1000)")
    cli.add_argument("--seed", type=int, default=1)
    args = cli.parse_args()
    rng = random.Random(args.seed)
    print(" " * 22, *(f"{length:6}" for length in LENGTHS))
    for name, alphabet in ALPHABETS.items():
        shares = []
        for length in LENGTHS:
            passwords = ["".join(rng.choices(alphabet, k=length)) for _ in range(args.each)]
            shares.append(100 * blocked(args.stopgate, passwords) / args.each)
        print(f"{name:22}", *(f"{share:6.1f}" for share in shares))


if __name__ == "__main__":
    main()
