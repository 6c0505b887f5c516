# Annotations and a job summary on every pull request. It never fails for risk.
name: Risk

on:
  pull_request:
  push:
    branches: [main] # keeps the caches that pull requests start from

permissions:
  contents: read

jobs:
  risk:
    name: Rank the changed files
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: OWNER/sdp-hook@main # zizmor: ignore[unpinned-uses] replace `main` with a commit id
