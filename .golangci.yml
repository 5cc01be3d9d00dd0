version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    misspell:
      locale: UK
      mode: restricted
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    # A package imports only from the layers before its own: see docs/architecture.md.
    depguard:
      rules:
        internal:
          list-mode: lax
          files: ["${base-path}/internal/nn/**", "${base-path}/internal/qnet/**", "${base-path}/internal/broker/**", "${base-path}/internal/build/**", "${base-path}/internal/certs/**", "${base-path}/internal/outfile/**", "${base-path}/internal/parallel/**", "${base-path}/internal/stream/**", "!$test"]
          deny: &ours [{pkg: github.com/dray-fleet/dray, desc: it is not in an earlier layer}]
          allow:
            - github.com/dray-fleet/dray/internal/certs
            - github.com/dray-fleet/dray/internal/nn
            - github.com/dray-fleet/dray/internal/valid
        clock:
          list-mode: lax
          files: ["${base-path}/clock/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
        freight:
          list-mode: lax
          files: ["${base-path}/freight/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
        dayfile:
          list-mode: lax
          files: ["${base-path}/dayfile/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
            - github.com/dray-fleet/dray/freight
        roads:
          list-mode: lax
          files: ["**/roads/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
        policy:
          list-mode: lax
          files: ["${base-path}/policy/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/roads
        schedule:
          list-mode: lax
          files: ["${base-path}/schedule/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/freight
        market:
          list-mode: lax
          files: ["${base-path}/market/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/roads
            - github.com/dray-fleet/dray/policy
            - github.com/dray-fleet/dray/schedule
        exchange:
          list-mode: lax
          files: ["${base-path}/exchange/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/schedule
            - github.com/dray-fleet/dray/market
        truck:
          list-mode: lax
          files: ["${base-path}/truck/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/roads
            - github.com/dray-fleet/dray/policy
            - github.com/dray-fleet/dray/schedule
            - github.com/dray-fleet/dray/market
            - github.com/dray-fleet/dray/exchange
        dispatcher:
          list-mode: lax
          files: ["${base-path}/dispatcher/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/roads
            - github.com/dray-fleet/dray/policy
            - github.com/dray-fleet/dray/schedule
            - github.com/dray-fleet/dray/market
            - github.com/dray-fleet/dray/exchange
            - github.com/dray-fleet/dray/truck
        sim:
          list-mode: lax
          files: ["${base-path}/sim/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/roads
            - github.com/dray-fleet/dray/policy
            - github.com/dray-fleet/dray/schedule
            - github.com/dray-fleet/dray/market
            - github.com/dray-fleet/dray/exchange
            - github.com/dray-fleet/dray/truck
            - github.com/dray-fleet/dray/dispatcher
        actors:
          list-mode: lax
          files: ["${base-path}/actors/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/actors
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/roads
            - github.com/dray-fleet/dray/policy
            - github.com/dray-fleet/dray/schedule
            - github.com/dray-fleet/dray/market
            - github.com/dray-fleet/dray/exchange
            - github.com/dray-fleet/dray/truck
            - github.com/dray-fleet/dray/dispatcher
            - github.com/dray-fleet/dray/sim
            - github.com/dray-fleet/dray/solve
        solve:
          list-mode: lax
          files: ["${base-path}/solve/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/schedule
            - github.com/dray-fleet/dray/market
            - github.com/dray-fleet/dray/exchange
            - github.com/dray-fleet/dray/sim
        env:
          list-mode: lax
          files: ["${base-path}/env/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/roads
            - github.com/dray-fleet/dray/policy
            - github.com/dray-fleet/dray/schedule
            - github.com/dray-fleet/dray/market
            - github.com/dray-fleet/dray/exchange
            - github.com/dray-fleet/dray/truck
            - github.com/dray-fleet/dray/dispatcher
            - github.com/dray-fleet/dray/sim
            - github.com/dray-fleet/dray/solve
            - github.com/dray-fleet/dray/actors
        train:
          list-mode: lax
          files: ["${base-path}/train/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/roads
            - github.com/dray-fleet/dray/policy
            - github.com/dray-fleet/dray/schedule
            - github.com/dray-fleet/dray/market
            - github.com/dray-fleet/dray/exchange
            - github.com/dray-fleet/dray/truck
            - github.com/dray-fleet/dray/dispatcher
            - github.com/dray-fleet/dray/sim
            - github.com/dray-fleet/dray/solve
            - github.com/dray-fleet/dray/actors
            - github.com/dray-fleet/dray/env
        review:
          list-mode: lax
          files: ["${base-path}/review/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/policy
            - github.com/dray-fleet/dray/schedule
            - github.com/dray-fleet/dray/market
            - github.com/dray-fleet/dray/exchange
            - github.com/dray-fleet/dray/truck
            - github.com/dray-fleet/dray/dispatcher
            - github.com/dray-fleet/dray/sim
            - github.com/dray-fleet/dray/solve
        report:
          list-mode: lax
          files: ["${base-path}/report/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/roads
            - github.com/dray-fleet/dray/policy
            - github.com/dray-fleet/dray/schedule
            - github.com/dray-fleet/dray/market
            - github.com/dray-fleet/dray/exchange
            - github.com/dray-fleet/dray/truck
            - github.com/dray-fleet/dray/dispatcher
            - github.com/dray-fleet/dray/sim
            - github.com/dray-fleet/dray/solve
            - github.com/dray-fleet/dray/actors
            - github.com/dray-fleet/dray/env
            - github.com/dray-fleet/dray/train
            - github.com/dray-fleet/dray/review
        experiments:
          list-mode: lax
          files: ["${base-path}/experiments/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/experiments
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/roads
            - github.com/dray-fleet/dray/policy
            - github.com/dray-fleet/dray/schedule
            - github.com/dray-fleet/dray/market
            - github.com/dray-fleet/dray/exchange
            - github.com/dray-fleet/dray/truck
            - github.com/dray-fleet/dray/dispatcher
            - github.com/dray-fleet/dray/sim
            - github.com/dray-fleet/dray/solve
            - github.com/dray-fleet/dray/actors
            - github.com/dray-fleet/dray/env
            - github.com/dray-fleet/dray/train
            - github.com/dray-fleet/dray/review
            - github.com/dray-fleet/dray/report
        whatif:
          list-mode: lax
          files: ["${base-path}/whatif/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/whatif
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/policy
            - github.com/dray-fleet/dray/market
            - github.com/dray-fleet/dray/sim
            - github.com/dray-fleet/dray/report
        districts:
          list-mode: lax
          files: ["${base-path}/districts/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/districts
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/report
        journal:
          list-mode: lax
          files: ["${base-path}/live/journal/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
        desk:
          list-mode: lax
          files: ["${base-path}/live/desk/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/policy
            - github.com/dray-fleet/dray/schedule
            - github.com/dray-fleet/dray/market
            - github.com/dray-fleet/dray/dispatcher
            - github.com/dray-fleet/dray/sim
            - github.com/dray-fleet/dray/live/journal
        live:
          list-mode: lax
          files: ["${base-path}/live/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/policy
            - github.com/dray-fleet/dray/schedule
            - github.com/dray-fleet/dray/market
            - github.com/dray-fleet/dray/dispatcher
            - github.com/dray-fleet/dray/sim
            - github.com/dray-fleet/dray/actors
            - github.com/dray-fleet/dray/live/journal
            - github.com/dray-fleet/dray/live/desk
            - github.com/dray-fleet/dray/roads
        live-edges:
          list-mode: lax
          files: ["${base-path}/live/{api,dashboard,feed}/**", "!$test"]
          deny: *ours
          allow:
            - github.com/dray-fleet/dray/internal
            - github.com/dray-fleet/dray/clock
            - github.com/dray-fleet/dray/freight
            - github.com/dray-fleet/dray/dayfile
            - github.com/dray-fleet/dray/policy
            - github.com/dray-fleet/dray/schedule
            - github.com/dray-fleet/dray/market
            - github.com/dray-fleet/dray/dispatcher
            - github.com/dray-fleet/dray/sim
            - github.com/dray-fleet/dray/report
            - github.com/dray-fleet/dray/live
formatters:
  enable: [gofmt, goimports]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
