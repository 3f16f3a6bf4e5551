# Folds pending entries after a merge.
name: okf-fold

on: push

permissions:
  contents: read

env:
  OKF: .agents/scripts/okf.py
  DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}

jobs:
  fold:
    if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    concurrency: okf-fold
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Find the bundle
        id: bundle
        # A folder named knowledge/ may be the project's own, so okf is asked.
        run: |
          ANSWER=$(python3 "$OKF" changes --since 1d --json || true)
          [[ "$ANSWER" == *'"no_bundle": true'* ]] || echo found=true >> "$GITHUB_OUTPUT"
      - name: Fold
        if: steps.bundle.outputs.found
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git remote set-head origin "$DEFAULT_BRANCH"
          python3 "$OKF" index
          git add --all
          git diff --cached --quiet && exit 0
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git commit --message "Fold pending memory entries"
          git push origin "HEAD:$DEFAULT_BRANCH" && exit 0

          # If the branch moved meanwhile, the run for that push folds. Otherwise it is protected.
          git fetch origin "$DEFAULT_BRANCH"
          [ "$(git rev-parse FETCH_HEAD)" = "$(git rev-parse HEAD~)" ] || exit 0
          git push --force origin HEAD:refs/heads/okf-fold
          if [ -z "$(gh pr list --head okf-fold --json number --jq '.[].number')" ]; then
            gh pr create --head okf-fold --base "$DEFAULT_BRANCH" \
              --title "Fold pending memory entries" \
              --body "Moves pending entries into the log, the indexes and the baselines."
          fi
