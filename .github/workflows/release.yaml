# Releases a version tag. CONTRIBUTING.md lists the repository settings that this needs.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+", "v[0-9]+.[0-9]+.[0-9]+-*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yaml

  release:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 90
    environment: release # holds the registry's password, and waits for a maintainer's approval
    permissions:
      contents: write # the GitHub release
      id-token: write # the signing certificate
      attestations: write
    env:
      VERSION: ${{ github.ref_name }}
      NAME: ${{ vars.REGISTRY }}/${{ github.repository }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        id: go
        with:
          go-version: "1.26"
          check-latest: true
          cache: false # a release uses nothing that another run has written
      - uses: ./.github/actions/micromamba
      - name: Install buildx and cosign
        run: |
          sudo env PATH="$PATH" .ci/install release
          echo /opt/release/bin >>"$GITHUB_PATH"
          mkdir -p ~/.docker/cli-plugins
          ln -sf /opt/release/bin/docker-buildx ~/.docker/cli-plugins/
          source .ci/versions
          docker buildx create --use --driver-opt "image=moby/buildkit:v$buildkit"

      - name: Build the release files
        run: make dist

      - name: Log in to the registry
        run: docker login "${NAME%%/*}" --username "$REGISTRY_USER" --password-stdin <<<"$REGISTRY_PASSWORD"
        env:
          REGISTRY_USER: ${{ vars.REGISTRY_USER }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
      - name: Push the images
        run: make push-image IMAGE="$NAME:$VERSION"
        env:
          GO_IMAGE: golang:${{ steps.go.outputs.go-version }}
          WINDOWS_2022_IMAGE: ${{ vars.WINDOWS_2022_IMAGE }}
          WINDOWS_2025_IMAGE: ${{ vars.WINDOWS_2025_IMAGE }}
          HOSTPROCESS_IMAGE: ${{ vars.HOSTPROCESS_IMAGE }}

      - name: Sign the images and the checksums
        run: |
          for tag in "$VERSION"{,-livenessprobe}{,-linux,-ltsc2022,-ltsc2025,-hostprocess} "$VERSION-monitor"; do
            digest=$(docker buildx imagetools inspect "$NAME:$tag" --format '{{json .Manifest}}' | jq -er .digest)
            cosign sign --yes --recursive "$NAME@$digest"
            echo "${digest#sha256:}  $NAME" >>"$RUNNER_TEMP/images"
          done
          cosign sign-blob --yes --bundle dist/SHA256SUMS.sigstore.json dist/SHA256SUMS
      - name: Attest how the images were built
        uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with:
          subject-checksums: ${{ runner.temp }}/images
      - name: Attest how the release files were built
        uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with:
          subject-checksums: dist/SHA256SUMS

      - name: Publish the release
        run: >
          gh release create "$VERSION" dist/* --verify-tag --prerelease="$PRERELEASE"
          --notes "See CHANGELOG.md for what has changed, and docs/image.md to verify this release."
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
