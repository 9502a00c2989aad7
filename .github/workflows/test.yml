name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        include:
          - machine: ubuntu-24.04
            command: .ci/run
          - machine: ubuntu-24.04-arm
            command: .ci/run --tests
    runs-on: ${{ matrix.machine }}
    timeout-minutes: 90
    container:
      # Debian has the tools for both processors. Rust is pinned, since a newer clippy may have new lints.
      image: rust:1.95.0-bookworm
      # The tests need orphans to be reaped, and must meet the grader's filter rather than Docker's.
      options: --init --security-opt seccomp=unconfined --security-opt apparmor=unconfined --cap-add SYS_PTRACE
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory "$PWD"
      - run: rustup component add clippy rustfmt
      - run: rustup target add aarch64-apple-darwin aarch64-unknown-linux-gnu x86_64-pc-windows-{gnu,msvc}
      - run: ${{ matrix.command }}

  others:
    strategy:
      fail-fast: false
      matrix:
        machine: [macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.machine }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal --no-self-update
      - run: cargo +1.95.0 test --locked --test anywhere
