# The steps of .ci/run, spread over several machines. .ci/install provides the tools for both.
name: Test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:
  workflow_call:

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
          - steps: unit race arm64 wine
          - steps: vet lint windows scripts
          - steps: image image-list image-check
          - steps: build-kubernetes image test-module oldest-kubernetes
    name: ${{ matrix.steps }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # .ci/install is written for Debian 12. The test node creates namespaces and cgroups.
    container: &debian
      image: golang:1.26-bookworm
      options: --privileged --cgroupns=host --init
    steps:
      - &checkout
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # the compatibility tests build earlier releases
          persist-credentials: false
      - &trust-checkout
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: ./.github/actions/micromamba
      - name: Cache the build of Kubernetes
        if: contains(matrix.steps, 'build-kubernetes')
        uses: &cache actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: /opt/kubernetes
          key: newest-kubernetes-${{ hashFiles('.ci/versions', 'test/kubernetes/*/go.mod') }}
      - run: .ci/step install && .ci/step compile
      - name: Run the steps
        run: for step in $STEPS; do .ci/step "$step"; done
        env:
          STEPS: ${{ matrix.steps }}

  every-kubernetes:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' || github.ref_type == 'tag'
    runs-on: ubuntu-latest
    timeout-minutes: 240
    container: *debian
    steps:
      - *checkout
      - *trust-checkout
      - uses: ./.github/actions/micromamba
      - uses: *cache
        with:
          path: /opt/kubernetes
          key: every-kubernetes-${{ hashFiles('.ci/versions', 'test/kubernetes/*/go.mod') }}
      - run: .ci/step install
      - run: make e2e-versions

  windows:
    runs-on: windows-latest
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false # tests compare files byte for byte
      - *checkout
      - &latest-go
        uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with:
          go-version: "1.26"
          check-latest: true
      - run: .ci/step unit
      - name: Run registrar.exe against the kubelet's plugin manager
        # The tests' directory has to be on the drive of the working directory, as the kubelet's default root is.
        run: |
          go test -C test -c -o "$RUNNER_TEMP/pluginmanager.test.exe" ./pluginmanager
          scripts/build "$RUNNER_TEMP/registrar.exe"
          cd /c && "$RUNNER_TEMP/pluginmanager.test.exe" -test.v -binary "$RUNNER_TEMP/registrar.exe"

  # Not a step of .ci/run, because its result changes with the Go vulnerability database.
  vulnerabilities:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - *checkout
      - *latest-go
      - run: go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 ./cmd/...
