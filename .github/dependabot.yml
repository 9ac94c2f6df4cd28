version: 2
updates:
  # One pull request for both modules, because the test module builds the root module's code.
  - package-ecosystem: gomod
    directories: [/, /test]
    schedule:
      interval: weekly
    groups:
      go:
        patterns: ["*"]
    ignore:
      # These move together with the replace lines in test/go.mod. See CONTRIBUTING.md.
      - dependency-name: k8s.io/*
        update-types: ["version-update:semver-minor"]
  - package-ecosystem: github-actions
    directories: [/, /.github/actions/*]
    schedule:
      interval: weekly
    groups:
      actions:
        patterns: ["*"]
