version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        not-the-sidecar:
          files: ["${config-path}/{cmd/kubectl-registrar,internal/kubectl,internal/shared}/**", "!$test"]
          deny:
            - pkg: github.com/registrar/registrar/internal/sidecar
              desc: &shared move what both programs need to internal/shared
            - {pkg: github.com/registrar/registrar/internal/core, desc: *shared}
            - {pkg: github.com/registrar/registrar/pkg/admin, desc: *shared}
            - {pkg: github.com/registrar/registrar/pkg/health, desc: *shared}
            - {pkg: github.com/registrar/registrar/pkg/registration, desc: *shared}
        not-the-kubectl-plugin:
          files: ["${config-path}/{cmd/registrar,internal/sidecar,internal/core,internal/shared,pkg}/**", "!$test"]
          deny:
            - {pkg: github.com/registrar/registrar/internal/kubectl, desc: *shared}
        not-the-program:
          files: ["${config-path}/{internal/core,pkg}/**"]
          deny:
            - pkg: github.com/registrar/registrar/internal/sidecar
              desc: the library must not depend on the program; move what it needs to internal/core
    exhaustive:
      default-signifies-exhaustive: true
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/registrar/registrar
