#!/usr/bin/env bash
# Packs the binary in a wheel for npm and for the plugin, and plays this folder's scenarios on them.
# Usage: run.sh WHEEL [SCENARIO...]
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
packed=$source/target/packed
wheel=$1
shift
rm -rf "$packed"
mkdir -p "$packed/tools"
cp "$wheel" "$packed"
python3 -m zipfile -e "$wheel" "$packed/wheel"
npm install --prefix "$packed/pnpm" --silent --no-audit --no-fund pnpm@12.31.0
ln -s "$packed/pnpm/node_modules/.bin/pnpm" "$(command -v npm)" "$(command -v npx)" "$(command -v uvx)" "$packed/tools"

# The package for Windows holds no program. It is there to be skipped.
binary=$(echo "$packed"/wheel/*.data/scripts/stopgate)
"$source/packaging/pack.py" "$packed" "linux-$(node -p process.arch)=$binary" "win32-x64=$source/LICENSE"
"$source/tests/turns/run.py" --stopgate "$source/target/debug/stopgate" --clients "$source/target/tools/node_modules/.bin" \
    --scenarios "$source/tests/packages" "$@"
