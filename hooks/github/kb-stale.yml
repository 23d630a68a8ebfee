# Written by `kb init --ci`. Lists the pages that a pull request makes stale.
name: kb stale

on:
  pull_request:
    branches-ignore: [__BRANCH__]

permissions:
  contents: read

jobs:
  stale:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install kb
        env:
          KB_INSTALL_URL: __INSTALL_URL__
        run: pip install --quiet -- "${KB_INSTALL_URL:?set this repository variable}"
      - name: Report stale pages
        env:
          KB_MEMORY_BRANCH: __BRANCH__
          KB_MEMORY_IS_ELSEWHERE: __IS_ELSEWHERE__
          KB_FAIL_ON_STALE: "false"
        shell: bash
        run: |
          __SCRIPT__
