version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gocritic:
      disabled-checks:
        - ifElseChain
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: errorf
        - name: exported
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: superfluous-else
        - name: unexported-return
        - name: unreachable-code
        - name: var-declaration
    unconvert:
      # float32(a*b) is no redundant conversion: it forbids a fused multiply-add.
      fast-math: false
  exclusions:
    generated: strict
    paths:
      - node_modules
    rules:
      - linters: [errcheck]
        source: '^\s*(defer |t\.Cleanup\().*\.Close(Now)?\(\)'

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
