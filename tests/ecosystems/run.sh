#!/bin/sh
# Runs the tools of the further ecosystems for real. They take 2 GB, so CI only reads their samples.
#   tests/ecosystems/run.sh DIR [PYTEST ARGUMENTS]
# It installs into DIR, once. It needs Debian 12, root, Node 20, micromamba, pytest and `cargo build --bins --examples`.
set -eu
mkdir -p "${1:?usage: run.sh DIR [PYTEST ARGUMENTS]}"
dir=$(cd "$1" && pwd -P)
shift
stamp=$(cksum <"$0")
if [ "$(cat "$dir/installed" 2>/dev/null)" != "$stamp" ]; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends \
    maven libmaven-compiler-plugin-java libmaven-resources-plugin-java libsurefire-java junit4 \
    rubocop ruby-rspec ruby-minitest ruby-bundler rake ruby-railties ruby-activerecord ruby-sqlite3 \
    php-cli php-xml php-mbstring phpunit php-codesniffer composer cmake clang-format
  [ -d "$dir/conda" ] || micromamba create --quiet -y -p "$dir/conda" -c conda-forge \
    gradle=9.3.1 ktlint=1.8.0 dotnet-sdk=10.0.401 opentofu=1.11.5 tflint=0.62.1
  mkdir -p "$dir/js"
  echo '{ "private": true }' >"$dir/js/package.json"
  npm install --prefix "$dir/js" --loglevel error --no-audit --no-fund --save-exact \
    mocha@12.0.3 oxfmt@0.83.0 @typescript/native-preview@7.0.0-dev.20260707.2 pnpm@10.34.9
  python3 -m venv "$dir/py"
  "$dir/py/bin/pip" install --quiet --disable-pip-version-check \
    django==5.2.20 flake8==7.5.0 isort==9.0.2 poetry==2.5.4 pylint==4.2.1 uv==0.13.15 \
    yamllint==1.38.0
  echo "$stamp" >"$dir/installed"
fi
cd "$(dirname "$0")/../.."
TOOLS=$dir STOPGATE=${STOPGATE:-target/debug/stopgate} PYTHONDONTWRITEBYTECODE=1 \
  exec pytest -o "pythonpath=. checks" tests/ecosystems "$@"
