# On a tag such as v0.2.0, runs .ci/release on each system and drafts a release of what it makes.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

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
          # A wheel needs a C library as new as that of the system that built it.
          - { os: ubuntu-22.04, parts: binary wheel sdist site editor }
          - { os: ubuntu-22.04-arm, parts: binary wheel }
          - { os: macos-latest, parts: binary wheel }
          - { os: macos-15-intel, parts: binary wheel }
          - { os: windows-latest, parts: binary wheel }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: taiki-e/install-action@v2
        with:
          tool: cargo-about,maturin
      - run: .ci/release ${{ matrix.parts }}
      - name: Try the wheel's command
        run: |
          python -m pip install dist/*.whl
          test "$(oddsmith --version)" = "oddsmith ${GITHUB_REF_NAME#v}"
          oddsmith eval 4d6kh3 | grep 7/432
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/

  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --notes "See CHANGELOG.md." dist/*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
