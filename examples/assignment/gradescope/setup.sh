#!/usr/bin/env bash
# Gradescope runs this once, when it builds the autograder's image.
set -euo pipefail

MIPSKIT_REPOSITORY=${MIPSKIT_REPOSITORY:?set this to the address of the repository of mipskit}

apt-get update
apt-get install -y build-essential curl git
curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --profile minimal
~/.cargo/bin/cargo install --locked --root /usr/local --git "$MIPSKIT_REPOSITORY" mipskit
