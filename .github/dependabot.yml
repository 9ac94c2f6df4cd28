version: 2
updates:
  # One pull request for both modules, because the test module builds the root module's code.
  # The modules in test/kubernetes are left out: each has exactly the dependencies of one Kubernetes release.
  - package-ecosystem: gomod
    directories: [/, /test]
    schedule:
      interval: weekly
    groups:
      go:
        patterns: ["*"]
    allow:
      - dependency-type: direct
      # These are direct in the root module and indirect in test/, which does not build if it falls behind.
      - dependency-name: github.com/go-logr/logr
      - dependency-name: github.com/prometheus/*
      - dependency-name: github.com/spf13/*
      - dependency-name: golang.org/x/*
      - dependency-name: google.golang.org/protobuf
    ignore:
      # These move together with the replace lines in test/go.mod, which Dependabot skips. Security updates still come.
      - dependency-name: k8s.io/*
        update-types: ["version-update:semver-minor", "version-update:semver-patch"]
  - package-ecosystem: github-actions
    directories: [/, /.github/actions/*]
    schedule:
      interval: weekly
    groups:
      actions:
        patterns: ["*"]
