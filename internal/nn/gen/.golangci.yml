version: "2"
linters:
  default: standard
  enable: [gocritic, intrange, revive, unconvert, unparam]
  exclusions:
    rules:
      # With avo's instructions unqualified, a kernel reads as assembly.
      - linters: [revive, staticcheck]
        text: should not use dot imports
formatters:
  enable: [gofmt]
