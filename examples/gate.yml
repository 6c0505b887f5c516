# Fails a high-risk pull request until a reviewer labels it. Also comments, uploads to code
# scanning and keeps the HTML report.
name: Risk gate

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled] # edited: a new base branch
  merge_group:
  push:
    branches: [main]

permissions: {}

# One run at a time for a pull request, so that its comment shows the latest.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  risk:
    name: Rank the changed files
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # the comment and the label
      security-events: write # SARIF
      actions: read # SARIF, in a private repository
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: risk
        uses: OWNER/sdp-hook@main # zizmor: ignore[unpinned-uses] replace `main` with a commit id
        with:
          fail-on: high
          waive-label: risk-accepted
          comment: true
          sarif: true
      - if: ${{ !cancelled() && steps.risk.outputs.html != '' }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: risk-report
          path: ${{ steps.risk.outputs.html }}
