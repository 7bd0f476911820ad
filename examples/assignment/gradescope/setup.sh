#!/usr/bin/env bash
# Gradescope runs this once, when it builds the autograder's image. It installs the wheel that the zip file holds.
set -euo pipefail

python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
# Newer versions of Ubuntu let pip install for the whole system only with this setting.
export PIP_BREAK_SYSTEM_PACKAGES=1
python3 -m pip install --no-index --find-links "${AUTOGRADER_SOURCE:-/autograder/source}" mipskit
