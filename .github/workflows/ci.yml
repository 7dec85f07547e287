# Checked with actionlint (npm test -- workflow). It has never run on a hosted runner: see docs/platforms.md.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - uses: actions/setup-dotnet@v5
        with:
          dotnet-version: 10.0.x
      - run: npm test
      - run: npm test -- live
      - run: npm test -- windows
        if: ${{ !cancelled() && runner.os == 'Windows' }}
      - uses: actions/upload-artifact@v5
        if: failure()
        with:
          name: test-results-${{ matrix.os }}
          path: test-results/
          if-no-files-found: ignore
