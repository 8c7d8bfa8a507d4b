version: "2"

linters:
  default: standard
  enable:
    - asciicheck
    - bodyclose
    - copyloopvar
    - dupl
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - thelper
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    gocognit:
      min-complexity: 35
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      test: { begin: false }
      benchmark: { begin: false }
      tb: { begin: false, name: false }
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Kernels are written in the subset of Go that internal/lanes/gen compiles.
      - path: (/kernels|^internal/halfplane)/
        linters: [gocritic, intrange, modernize]
        text: ^(ifElseChain|for loop can be changed|rangeint|minmax)
      # The vocabulary's portable forms ignore what only the vector forms need.
      - path: ^internal/lanes/lanes\.go
        linters: [revive]
        text: ^unused-parameter

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/throng/throng

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
