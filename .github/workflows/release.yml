name: release

on:
  push:
    tags: ["v*"]
  # Run by hand on a branch, it builds the files and releases nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { machine: ubuntu-24.04, file: grader-linux-x86_64 }
          - { machine: ubuntu-24.04-arm, file: grader-linux-aarch64 }
          - { machine: macos-15-intel, file: grader-macos-x86_64 }
          - { machine: macos-15, file: grader-macos-arm64 }
          - { machine: windows-2025, file: grader-windows-x86_64.exe }
    runs-on: ${{ matrix.machine }}
    timeout-minutes: 45
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: mamba-org/setup-micromamba@v3
        if: runner.os == 'Linux'
        with:
          init-shell: none
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: .ci/wheel dist --release
      - name: Install the wheel, and judge with it
        run: |
          python -m pip install --no-index dist/*.whl
          .ci/judge grader
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "$(grader --version)" = "grader ${GITHUB_REF_NAME#v}"
      - name: Take the plain executable from the wheel
        run: |
          python -m zipfile --extract dist/*.whl unpacked
          cp unpacked/*.data/scripts/grader* "dist/${{ matrix.file }}"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.file }}
          path: dist/
          if-no-files-found: error

  # Only this job may write, and it runs none of the project's code.
  release:
    needs: build
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: sha256sum grader-* cp_grader-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes grader-* cp_grader-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
