# Runs everything that must pass before a change lands.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v5
      # Debian 12's own Node.js is too old for Vite.
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: git config --global safe.directory "$PWD" && rustup component add clippy rustfmt
      - run: .ci/run
