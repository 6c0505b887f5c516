name: sdp-hook
description: Rank a pull request's files by their risk of needing a bug fix, and mark the lines to read.
branding:
  icon: crosshair
  color: orange

inputs:
  fail-on:
    description: Fail the job at this level or above (medium, high or never). By default the base branch's settings decide.
    default: ""
  waive-label:
    description: A pull request with this label passes whatever its level.
    default: ""
  comment:
    description: Keep one comment on the pull request up to date. Needs write access to pull requests.
    default: "false"
  sarif:
    description: Upload the findings to code scanning. Needs write access to security events.
    default: "false"
  model:
    description: A folder of models in the base branch, or the URL of a model store.
    default: ""
  reader-url:
    description: An OpenAI-compatible server whose language model reads the change. The changed code is sent there.
    default: ""
  reader-model:
    description: The model on that server.
    default: ""
  reader-command:
    description: Or a program that takes the prompt on stdin and answers on stdout.
    default: ""
  reader-key:
    description: The reader's key, from a secret. Without it, a fork's pull request gets the offline report.
    default: ""
  reader-budget:
    description: About how many tokens may be sent to the reader, riskiest files first.
    default: "200000"
  coverage:
    description: Coverage reports from earlier steps, one path or glob a line. Marks the risky lines that no test ran.
    default: ""
  path:
    description: Where the repository is checked out, if not at the top of the workspace.
    default: .
  python:
    description: The Python to run with, 3.15 or later, such as python3. By default actions/setup-python supplies one.
    default: ""
  token:
    description: Fetches history, reads labels and writes the comment.
    default: ${{ github.token }}

outputs:
  level:
    description: The level of the change (low, medium or high).
    value: ${{ steps.check.outputs.level }}
  risk:
    description: The chance, from 0 to 1, that any changed file will need a fix.
    value: ${{ steps.check.outputs.risk }}
  gate:
    description: What fail-on decided (off, passed, waived or failed).
    value: ${{ steps.check.outputs.gate }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.check.outputs.report }}
  html:
    description: The path of the HTML report.
    value: ${{ steps.check.outputs.html }}
  sarif:
    description: The path of the SARIF report.
    value: ${{ steps.check.outputs.sarif }}

# Python always runs with -I, so that nothing in the checkout can be imported.
runs:
  using: composite
  steps:
    - id: python
      if: inputs.python == ''
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.15"
        update-environment: false

    - id: locate
      name: Locate the install
      shell: bash
      env:
        SDP_PYTHON: ${{ inputs.python }}
        SDP_SUPPLIED: ${{ steps.python.outputs.python-path }}
        SDP_MODEL: ${{ inputs.model }}
        SDP_READER_URL: ${{ inputs.reader-url }}
      run: |
        if [ -z "$SDP_PYTHON" ]; then
          SDP_PYTHON="$SDP_SUPPLIED"
          # In a container or on a self-hosted runner, this Python cannot find its library unaided.
          export LD_LIBRARY_PATH="${SDP_PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        "$SDP_PYTHON" -I "$GITHUB_ACTION_PATH/sdp_hook/integrations/github/bootstrap.py" locate

    - id: install-cache
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.locate.outputs.folder }}
        key: sdp-hook-install-${{ runner.os }}-${{ runner.arch }}-${{ steps.locate.outputs.key }}

    - name: Install
      shell: bash
      env:
        LD_LIBRARY_PATH: ${{ steps.locate.outputs.libraries }}
        SDP_PYTHON: ${{ steps.locate.outputs.installer }}
        SDP_MODEL: ${{ inputs.model }}
        SDP_READER_URL: ${{ inputs.reader-url }}
      run: '"$SDP_PYTHON" -I "$GITHUB_ACTION_PATH/sdp_hook/integrations/github/bootstrap.py" install'

    # Caches are saved here and not after the job, when later steps could have changed them.
    - if: steps.install-cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.locate.outputs.folder }}
        key: ${{ steps.install-cache.outputs.cache-primary-key }}

    - id: index-cache
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ inputs.path }}/.git/sdp-hook
        key: sdp-hook-index-${{ steps.locate.outputs.key }}-${{ github.sha }}
        restore-keys: sdp-hook-index-${{ steps.locate.outputs.key }}-

    - id: check
      name: Score the change
      shell: bash
      env:
        LD_LIBRARY_PATH: ${{ steps.locate.outputs.libraries }}
        SDP_PYTHON: ${{ steps.locate.outputs.python }}
        SDP_FAIL_ON: ${{ inputs.fail-on }}
        SDP_WAIVE_LABEL: ${{ inputs.waive-label }}
        SDP_COMMENT: ${{ inputs.comment }}
        SDP_SARIF: ${{ inputs.sarif }}
        SDP_MODEL: ${{ inputs.model }}
        SDP_READER_URL: ${{ inputs.reader-url }}
        SDP_READER_MODEL: ${{ inputs.reader-model }}
        SDP_READER_COMMAND: ${{ inputs.reader-command }}
        SDP_READER_BUDGET: ${{ inputs.reader-budget }}
        SDP_HOOK_READER_KEY: ${{ inputs.reader-key }}
        SDP_COVERAGE: ${{ inputs.coverage }}
        SDP_PATH: ${{ inputs.path }}
        SDP_TOKEN: ${{ inputs.token }}
      run: '"$SDP_PYTHON" -I -X utf8 -m sdp_hook.integrations.github'

    - if: steps.index-cache.outputs.cache-hit != 'true' && steps.check.outputs.head != ''
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ inputs.path }}/.git/sdp-hook
        key: ${{ steps.index-cache.outputs.cache-primary-key }}

    # It files alerts under the HEAD of `checkout_path`, and under `sha` only if git finds none.
    # The checkout's HEAD is a test merge, with other line numbers, so it gets no repository.
    - if: steps.check.outputs.upload-ref != ''
      uses: github/codeql-action/upload-sarif@ff2f1c621b7f889edc0d3c761ac2e6a3f8cdb0dd # v4.37.7
      env:
        GIT_DIR: ${{ steps.check.outputs.upload-folder }}
      with:
        sarif_file: ${{ steps.check.outputs.upload-folder }}/upload.sarif
        checkout_path: ${{ steps.check.outputs.upload-folder }}
        ref: ${{ steps.check.outputs.upload-ref }}
        sha: ${{ steps.check.outputs.head }}
        category: sdp-hook

    - if: steps.check.outputs.gate == 'failed'
      name: Fail on risk
      shell: bash
      run: exit 1
