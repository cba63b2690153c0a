#!/usr/bin/env -S python3 -B
"""Serves a folder of npm tarballs as a registry on loopback, in the background. Prints its URL."""

import base64
import hashlib
import json
import os
import sys
import tarfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

PAGES: dict[str, bytes] = {}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        page = PAGES.get(unquote(self.path))
        self.send_response(404 if page is None else 200)
        self.send_header("Content-Length", str(len(page or b"")))
        self.end_headers()
        self.wfile.write(page or b"")


def add_package(tarball: Path, url: str) -> None:
    with tarfile.open(tarball) as archive:
        member = archive.extractfile("package/package.json")
        assert member
        manifest = json.load(member)
    name, version, content = manifest["name"], manifest["version"], tarball.read_bytes()
    path = f"/{name}/-/{name.split('/')[-1]}-{version}.tgz"
    digest = base64.b64encode(hashlib.sha512(content).digest()).decode()
    manifest["dist"] = {"tarball": url + path, "integrity": f"sha512-{digest}"}
    index = {"name": name, "dist-tags": {"latest": version}, "versions": {version: manifest}}
    PAGES[path] = content
    PAGES[f"/{name}"] = json.dumps(index).encode()


def main() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    url = f"http://127.0.0.1:{server.server_port}"
    for tarball in Path(sys.argv[1]).glob("*.tgz"):
        add_package(tarball, url)
    print(url, flush=True)
    # The server ends with the scenario, which has a PID namespace of its own.
    if os.fork() == 0:
        os.close(sys.stdout.fileno())
        server.serve_forever()


if __name__ == "__main__":
    main()
