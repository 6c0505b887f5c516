- id: sdp-hook
  name: sdp-hook
  description: Rank the changed files by their risk of needing a bug fix.
  entry: sdp-hook check --hook
  language: python
  stages: [pre-commit, pre-push, manual]
  require_serial: true # one ranking, not one per batch
  verbose: true # pre-commit hides the output of a hook that passes
  minimum_pre_commit_version: "3.2.0"
