#!/usr/bin/env bash
# Unpacks the archive for this runner, and puts its folder on the PATH of the later steps. action.yml runs this.
set -euo pipefail

fetch_archive() {
    if [ -n "${ARCHIVE:-}" ]; then
        cat "$ARCHIVE"
        return
    fi
    # The action installs the release of its own version, so the tag after `@` chooses both.
    local version host address
    version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "${0%/*}/../Cargo.toml")
    host=$(echo "$RUNNER_OS-$RUNNER_ARCH" | tr '[:upper:]' '[:lower:]')
    address=$GITHUB_SERVER_URL/$REPOSITORY/releases/download/v$version/mipskit-$version-$host.tar.gz
    curl --fail --silent --show-error --location --retry 3 "$address" || {
        echo "::error::Cannot download $address. The repository must be public and have that release." >&2
        return 1
    }
}

folder=$RUNNER_TEMP/mipskit
mkdir -p "$folder"
fetch_archive > "$folder.tar.gz"
# GNU tar takes the `D:` of a Windows path for the name of a host, so it is given no path.
(cd "$folder" && tar -xzf - --strip-components=1) < "$folder.tar.gz"
"$folder/mipskit" --version
echo "$folder" >> "$GITHUB_PATH"
