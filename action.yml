name: Install mipskit
description: Puts a ready-made mipskit on the PATH, on Linux, macOS or Windows
inputs:
  archive:
    description: The path of an archive from `make dist`, to install in place of this repository's release
    required: false
runs:
  using: composite
  steps:
    - run: bash "$GITHUB_ACTION_PATH/packaging/action.sh"
      shell: bash
      env:
        ARCHIVE: ${{ inputs.archive }}
        # In a composite action this has a value under `env`, but not under `run`.
        REPOSITORY: ${{ github.action_repository }}
