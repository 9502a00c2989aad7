# Copy to .github/workflows/judge.yml, and fill in GRADER_WHEEL_URL below.
name: judge

on: [push, pull_request]

permissions:
  contents: read

env:
  # A release's wheel for Linux on x86-64. It is written here, since a fork's pull request gets no `vars`.
  GRADER_WHEEL_URL: https://github.com/OWNER/REPOSITORY/releases/download/TAG/WHEEL.whl

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      # The machine is gone before a precompiled header could help.
      GRADER_PRECOMPILE: 0
    steps:
      - uses: actions/checkout@v5
      - run: pipx install "$GRADER_WHEEL_URL"
      # A key is saved only once, so each run saves under a new one and restores the latest.
      - uses: actions/cache@v5
        with:
          path: .grader
          key: grader-${{ matrix.shard }}-${{ github.run_id }}
          restore-keys: grader-${{ matrix.shard }}-
      # Status 1 is a finding, which the report job will repeat for the whole run.
      - run: grader run --cached --shard "$SHARD/${{ strategy.job-total }}" --json "shard-$SHARD.json" || [ $? -eq 1 ]
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json

  # Make this job the required check. It runs after a failed shard too: a skipped job would pass.
  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          merge-multiple: true
      - run: pipx install "$GRADER_WHEEL_URL"
      - run: grader report shard-*.json --json result.json --html report.html
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            result.json
            report.html
