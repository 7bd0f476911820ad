name: Autograding Tests
on: [push, workflow_dispatch, repository_dispatch]
permissions:
  checks: write
  actions: read
  contents: read
jobs:
  run-autograding-tests:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Replace OWNER with the account that has mipskit's repository.
      - uses: OWNER/mipskit@v0.2.0
      - run: mipskit grade cases answer --json grades.json
      # Classroom's reporter takes the scores as JSON in base64.
      - id: scores
        run: |
          jq -r '
            def status: if .score == .max_score then "pass" else "fail" end;
            .submissions[0]
            | {version: 1, status: status, max_score, tests: [.cases[] | {name, status: status, score, line_no: 0}]}
            | "result=" + (tojson | @base64)' grades.json >> "$GITHUB_OUTPUT"
      - uses: classroom-resources/autograding-grading-reporter@v1
        with:
          runners: mipskit
        env:
          MIPSKIT_RESULTS: ${{ steps.scores.outputs.result }}
