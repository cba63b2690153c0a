# shellcheck shell=sh
# Sets $binary to the stopgate that the lock file brought, and fails if there is none. The caller
# sets $plugin to the plugin's folder.
find_binary() {
    binary_under "$plugin" && return
    # A marketplace in a local folder is run in place, and its packages are installed in the cache.
    version=$(sed -n 's/.*"version": "\(.*\)".*/\1/p' "$plugin/.claude-plugin/plugin.json")
    binary_under "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/plugins/cache/stopgate/stopgate/$version"
}

# npm installs only this platform's package, so at most one file matches.
binary_under() {
    for binary in "$1"/node_modules/@stopgate/*/bin/stopgate*; do
        if [ -x "$binary" ]; then return; fi
    done
    return 1
}
