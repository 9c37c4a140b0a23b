# Copy this to .github/workflows/, keep the job that you want, and put the repository and commit of your Assay in `uses`.
name: Assay
on: pull_request
permissions:
  contents: read

jobs:
  # For pull requests that Assay opened. It needs no agent and no secret.
  verify:
    # With "assay" in its name, `pr sync` does not ask the agent to mend a failure for want of evidence.
    name: assay verify
    if: startsWith(github.head_ref, 'codex/')
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: OWNER/assay@COMMIT
        with:
          command: verify
          signers: .github/allowed_signers

  # For commits written anywhere. The base's WORKFLOW.md has `- agent: claude`. Forks get no secrets.
  gate:
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm install -g @anthropic-ai/claude-code
      - uses: OWNER/assay@COMMIT
        with:
          command: gate
          checks: |
            npm run lint
            npm test
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
