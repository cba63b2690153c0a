#!/bin/sh
# Installs the tools that these tests run into DIR, once. After that the tests need no network:
#   TOOLS=DIR STOPGATE=BINARY pytest tests/checks
# Needs Node 20, Python 3.11, micromamba, and rustup's cargo with clippy and rustfmt.
set -eu
mkdir -p "${1:?usage: setup.sh DIR}"
dir=$(cd "$1" && pwd -P)
stamp=$(cksum <"$0")
[ "$(cat "$dir/installed" 2>/dev/null)" != "$stamp" ] || exit 0

mkdir -p "$dir/js"
echo '{ "private": true }' >"$dir/js/package.json"
npm install --prefix "$dir/js" --loglevel error --no-audit --no-fund --save-exact \
  typescript@5.9.3 eslint@10.17.0 typescript-eslint@8.77.0 prettier@3.10.2 @biomejs/biome@2.6.9 \
  vitest@4.1.12 jest@30.5.2 pnpm@10.34.9 oxlint@1.99.0 bun@1.5.0 pyright@1.1.414 \
  vue@3.5.48 vue-tsc@3.4.4 svelte@5.63.0 svelte-check@4.8.2

# The wheels stay, so that uv can lock a project offline.
python3 -m venv "$dir/py"
set -- ruff==0.17.8 mypy==2.5.0 pytest==9.2.0 black==26.12.0 uv==0.13.15 ty==1.5.0
"$dir/py/bin/pip" download --quiet --disable-pip-version-check --dest "$dir/wheels" "$@"
"$dir/py/bin/pip" install --quiet --disable-pip-version-check --no-index --find-links "$dir/wheels" "$@"

[ -x "$dir/go/bin/go" ] || micromamba create --quiet -y -p "$dir/go" -c conda-forge go-nocgo=1.26.3
micromamba create --quiet -y -p "$dir/linters" -c conda-forge \
  actionlint=1.7.12 golangci-lint=2.12.2 shellcheck=0.11.0

# Compiles the standard library's test support now, so that no test waits for it.
export CGO_ENABLED=0 GOCACHE="$dir/go-cache" GOTOOLCHAIN=local
"$dir/go/bin/go" build testing testing/internal/testdeps
"$dir/go/bin/go" vet testing

cargo clippy --version >/dev/null
cargo fmt --version >/dev/null
echo "$stamp" >"$dir/installed"
