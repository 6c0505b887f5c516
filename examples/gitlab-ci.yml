# Shows risky changes in a merge request's Code Quality report, and keeps the HTML report.
# The job fails for risk only if the target branch's settings have `fail-on`.
sdp-hook:
  # GitLab starts no pipeline for `.post` jobs alone. So this job joins your pipelines, and never
  # makes one whose success could stand in for your tests.
  stage: .post
  needs: [] # it starts at once all the same
  image: python:3.15
  variables:
    GIT_DEPTH: "0" # the ranking needs the history
    PYTHONSAFEPATH: "1" # nothing is imported from the checkout
    SDP_HOOK_SOURCE: git+https://github.com/OWNER/sdp-hook@main # replace `main` with a commit id
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH
  before_script:
    - pip install --quiet "$SDP_HOOK_SOURCE"
  script:
    - |
      base="$CI_MERGE_REQUEST_DIFF_BASE_SHA"
      if [ -z "$base" ] && [ "$CI_COMMIT_BRANCH" != "$CI_DEFAULT_BRANCH" ]; then
        base="refs/remotes/origin/$CI_DEFAULT_BRANCH" # a branch pipeline knows no target
      fi
      head="${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
      check() { sdp-hook check --base "$base" --head "$head" --settings-from "$base" "$@"; }
      if [ -n "$base" ]; then
        check --fail-on never --format gitlab --output gl-code-quality-report.json
        check --fail-on never --format html --output sdp-hook.html
        check
      else
        # GitLab shows nothing without a report from the target branch to compare with.
        echo "[]" > gl-code-quality-report.json
      fi
  artifacts:
    when: always
    paths: [sdp-hook.html]
    reports:
      codequality: gl-code-quality-report.json
