# Adapts the risk model to this repository's past, and publishes it only if it beats the store's
# latest. Before the first run, seed the store: sdp-hook models push s3://BUCKET/sdp-hook
name: Monthly model refresh

on:
  schedule:
    - cron: "17 3 1 * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: model-refresh

jobs:
  refresh:
    name: Train, compare and push
    runs-on: ubuntu-latest
    timeout-minutes: 120
    environment: models # holds the two secrets
    permissions:
      contents: read
    env:
      STORE: s3://BUCKET/sdp-hook
      AWS_DEFAULT_REGION: us-east-1
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # labels come from the history
          persist-credentials: false

      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.15"

      - name: Install sdp-hook
        env:
          SOURCE: git+https://github.com/OWNER/sdp-hook@main # replace `main` with a commit id
        run: pip install "sdp-hook[train,store] @ $SOURCE"

      - name: Pull the current models
        env:
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
        run: sdp-hook models pull "$STORE"

      - name: Train and compare
        id: train
        # `train --repo` writes a model only if it beats the one just pulled.
        run: |
          sdp-hook train --repo . --out "$RUNNER_TEMP/new" > "$RUNNER_TEMP/comparison"
          sed 's/^/    /' "$RUNNER_TEMP/comparison" | tee -a "$GITHUB_STEP_SUMMARY"
          if [ -e "$RUNNER_TEMP/new/risk.sdpm" ]; then
            cp "$RUNNER_TEMP/new/risk.sdpm" .sdp-hook/models/
            echo "better=true" >> "$GITHUB_OUTPUT"
          fi

      - name: Push the better model
        if: steps.train.outputs.better == 'true'
        env:
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
        run: sdp-hook models push "$STORE"
