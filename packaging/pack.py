#!/usr/bin/env -S python3 -B
"""Packs built binaries as npm packages, and as a marketplace whose plugin is locked to them.

    packaging/pack.py dist linux-x64=target/release/stopgate

The version and the description come from Cargo.toml. Nothing is published.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

Json = dict[str, object]

SOURCE = Path(__file__).resolve().parents[1]
CRATE = tomllib.loads((SOURCE / "Cargo.toml").read_text())["package"]
VERSION = CRATE["version"]
PLATFORMS = ("linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64")


@dataclass(frozen=True)
class Binary:
    platform: str
    path: Path

    @property
    def package(self) -> str:
        return f"@stopgate/{self.platform}"

    def requirements(self) -> Json:
        """The fields by which a package manager skips the package on another system."""
        system, processor = self.platform.split("-")
        libc = {"libc": ["glibc"]} if system == "linux" else {}
        return {"os": [system], "cpu": [processor], **libc}


def parse_binary(argument: str) -> Binary:
    platform, _, path = argument.partition("=")
    if platform not in PLATFORMS:
        raise argparse.ArgumentTypeError(f"{platform} is none of {', '.join(PLATFORMS)}")
    if not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"the binary for {platform} is no file: {path}")
    return Binary(platform, Path(path))


def write_json(path: Path, value: Json) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n")


def npm_pack(folder: Path, manifest: Json, out: Path) -> str:
    """Packs the folder into `out`, and returns the tarball's hash as a lock file gives it."""
    shared = {key: CRATE[key] for key in ("version", "description", "license", "keywords")}
    write_json(folder / "package.json", {**manifest, **shared})
    shutil.copy(SOURCE / "LICENSE", folder)
    command = ["npm", "pack", "--json", "--pack-destination", str(out)]
    report = json.loads(subprocess.check_output(command, cwd=folder))
    return str(report[0]["integrity"])


def pack_binary(binary: Binary, out: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        name = "stopgate.exe" if binary.platform.startswith("win32") else "stopgate"
        file = Path(folder, "bin", name)
        file.parent.mkdir()
        shutil.copyfile(binary.path, file)
        file.chmod(0o755)
        # Yarn would otherwise leave the binary inside a zip file.
        manifest = {"name": binary.package, "preferUnplugged": True, **binary.requirements()}
        return npm_pack(Path(folder), manifest, out)


def pack_launcher(dependencies: Json, out: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(SOURCE / "packaging/npm", folder, dirs_exist_ok=True)
        shutil.copy(SOURCE / "README.md", folder)
        manifest = json.loads(Path(folder, "package.json").read_text())
        npm_pack(Path(folder), {**manifest, **dependencies}, out)


def write_marketplace(dependencies: Json, hashes: dict[Binary, str], folder: Path) -> None:
    """The lock file names no registry, so npm takes the packages from the user's own."""
    for part in (".claude-plugin", "packaging/plugin"):
        shutil.copytree(SOURCE / part, folder / part, dirs_exist_ok=True)
    shutil.copy(SOURCE / "LICENSE", folder)
    identity = {"name": "stopgate-plugin", "version": VERSION}
    packages: Json = {"": {**identity, **dependencies}}
    for binary, integrity in hashes.items():
        entry = {"version": VERSION, "integrity": integrity, "optional": True}
        packages[f"node_modules/{binary.package}"] = {**entry, **binary.requirements()}
    plugin = folder / "packaging/plugin"
    write_json(plugin / "package.json", {**identity, "private": True, **dependencies})
    lock = {**identity, "lockfileVersion": 3, "requires": True, "packages": packages}
    write_json(plugin / "package-lock.json", lock)


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    cli.add_argument("out", type=Path, help="gets the tarballs, and the folder `marketplace`")
    cli.add_argument("binaries", type=parse_binary, nargs="+", metavar="PLATFORM=BINARY")
    arguments = cli.parse_args()
    out = arguments.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    hashes = {binary: pack_binary(binary, out) for binary in arguments.binaries}
    dependencies: Json = {"optionalDependencies": {binary.package: VERSION for binary in hashes}}
    pack_launcher(dependencies, out)
    write_marketplace(dependencies, hashes, out / "marketplace")


if __name__ == "__main__":
    main()
