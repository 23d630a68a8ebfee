# Written by `kb init --ci`. Lints pull requests and pushes to the memory branch.
name: kb lint

on:
  pull_request:
    branches: [__BRANCH__]
  push:
    branches: [__BRANCH__]

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install kb
        env:
          KB_INSTALL_URL: __INSTALL_URL__
        run: pip install --quiet -- "${KB_INSTALL_URL:?set this repository variable}"
      - name: Lint the pages
        env:
          KB_BEFORE: ${{ github.event.before }}
        shell: bash
        run: |
          __SCRIPT__
