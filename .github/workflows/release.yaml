# Releases a version tag. docs/image.md lists the variables and the secret that this needs.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yaml

  release:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
    env:
      VERSION: ${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        id: go
        with:
          go-version: "1.26"
          check-latest: true
      - name: Look for known vulnerabilities
        run: go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 ./cmd/registrar
      - name: Build the binaries, their SBOMs and the checksums
        run: make dist

      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ${{ vars.REGISTRY }}
          username: ${{ vars.REGISTRY_USER }}
          password: ${{ secrets.REGISTRY_PASSWORD }}
      - name: Push the image
        run: make push-image
        env:
          IMAGE: ${{ vars.REGISTRY }}/${{ github.repository }}:${{ github.ref_name }}
          GO_IMAGE: golang:${{ steps.go.outputs.go-version }}
          WINDOWS_2022_IMAGE: ${{ vars.WINDOWS_2022_IMAGE }}
          WINDOWS_2025_IMAGE: ${{ vars.WINDOWS_2025_IMAGE }}
          HOSTPROCESS_IMAGE: ${{ vars.HOSTPROCESS_IMAGE }}

      - name: Publish the release
        run: gh release create "$VERSION" dist/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
