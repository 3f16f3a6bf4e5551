# Checks the bundle and enforces holds and checks, on pull requests and in a merge queue.
# To let a change to held files through, give the pull request the label okf-approved. That covers
# the commit that it then has: after a push, remove the label and add it again.
name: okf-memory

# This name is the record of an approval. GitHub keeps it with the commit, and it needs no token
# that can write, which a fork lacks. Left empty, it would be the pull request's title.
run-name: >-
  ${{ github.event.action == 'labeled' && github.event.label.name == 'okf-approved'
  && format('Approval of pull request {0} into {1}', github.event.number, github.base_ref)
  || format('Check of {0}', github.head_ref || github.ref_name) }}

# GitHub counts a skipped job as passed. So `check` has no `if`, and nothing here runs on a push.
on:
  pull_request:
    # `edited` includes a change of the base branch.
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:

permissions:
  actions: read
  contents: read
  pull-requests: read

env:
  OKF: .agents/scripts/okf.py
  # In a queue, the base includes the pull requests ahead, which have checks of their own.
  BASE: ${{ github.event.merge_group.base_sha || format('refs/remotes/origin/{0}', github.base_ref) }}

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Look for an approval
        id: approval
        # If GitHub does not answer, a change that needs no approval still passes.
        continue-on-error: true
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
          BRANCH: ${{ github.base_ref }}
          IS_APPROVAL: ${{ github.event.action == 'labeled' && github.event.label.name == 'okf-approved' }}
        run: |
          if [ "$GITHUB_EVENT_NAME" = merge_group ]; then
            # Each pull request in a queue has a branch of its own, which ends in /pr-NUMBER-COMMIT.
            NUMBER=$(cut -d - -f 2 <<< "${GITHUB_REF##*/}")
          fi
          # A re-run gets the labels of its first run, so ask for those of now.
          pull=$(gh api "repos/$GITHUB_REPOSITORY/pulls/$NUMBER")
          has_label=$(jq 'any(.labels[]; .name | ascii_downcase == "okf-approved")' <<< "$pull")
          [ "$has_label" = true ] || exit 0

          if [ "$GITHUB_EVENT_NAME" = merge_group ]; then
            COMMIT=$(jq -r .head.sha <<< "$pull")
            BRANCH=$(jq -r .base.ref <<< "$pull")
          fi
          workflow=$(basename "${GITHUB_WORKFLOW_REF%%@*}")
          runs="repos/$GITHUB_REPOSITORY/actions/workflows/$workflow/runs?head_sha=$COMMIT"
          names=$(gh api --paginate "$runs" | jq -r '.workflow_runs[].display_title')
          approval="Approval of pull request $NUMBER into $BRANCH"
          if [ "$IS_APPROVAL" = true ] || grep -qxF "$approval" <<< "$names"; then
            echo "approved=true" >> "$GITHUB_OUTPUT"
          else
            echo "::notice::okf-approved was not given on this commit. Remove it and add it again."
          fi
      - name: Guard holds and checks
        env:
          APPROVED: ${{ steps.approval.outputs.approved }}
        # The base's scripts judge the change, so that it cannot bring its own guard.
        run: |
          if git cat-file -e "$BASE:$OKF" 2>/dev/null; then
            GIT_INDEX_FILE="$RUNNER_TEMP/index" \
              git --work-tree="$RUNNER_TEMP" checkout "$BASE" -- .agents/scripts
            OKF="$RUNNER_TEMP/$OKF"
          fi
          python3 "$OKF" scopes fetch >/dev/null 2>&1 || true  # for the checks of shared bundles
          python3 "$OKF" guard --base "$BASE" ${APPROVED:+--approve all}
      - name: Find the bundle
        id: bundle
        if: ${{ !cancelled() }}
        # A folder named knowledge/ may be the project's own, so okf is asked.
        run: |
          ANSWER=$(python3 "$OKF" changes --since 1d --json || true)
          [[ "$ANSWER" == *'"no_bundle": true'* ]] || echo found=true >> "$GITHUB_OUTPUT"
      - name: Validate
        if: ${{ !cancelled() && steps.bundle.outputs.found }}
        run: python3 "$OKF" validate
      - name: Review
        if: ${{ !cancelled() && steps.bundle.outputs.found }}
        shell: bash
        # Indented, it is a code block that no text can close: no HTML, links or mentions.
        run: python3 "$OKF" review --base "$BASE" | sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY"
