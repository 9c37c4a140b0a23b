name: Assay
description: Judge a pull request's commits with Assay's gate, or verify the evidence that came with them.

inputs:
  command:
    description: "`gate` runs the checks, the guards and a review. `verify` checks the evidence, and needs no agent."
    default: gate
  checks:
    description: For `gate`, the commands that must pass, one on each line. The default is the base's test command.
    default: ""
  signers:
    description: For `verify`, the path of an allowed_signers file in the repository. It is read from the base.
    default: ""
  working-directory:
    description: The project's folder, in a checkout made with `fetch-depth` 0.
    default: .

runs:
  using: composite
  steps:
    - name: Install the sandbox
      if: runner.os == 'Linux'
      shell: bash
      run: |
        as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }
        if ! command -v bwrap >/dev/null; then
          as_root apt-get -qq update
          as_root apt-get -qq install bubblewrap
        fi
        # Ubuntu 24.04 lets no unprivileged program make a user namespace.
        if ! bwrap --unshare-user --unshare-net --ro-bind / / true 2>/dev/null; then
          as_root sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 || true
        fi

    - name: Build Assay
      shell: bash
      # In a copy, since with `uses: ./PATH` the action lies in the checkout that is judged.
      run: |
        [[ -f $RUNNER_TEMP/assay/dist/assay.cjs ]] && exit
        mkdir -p "$RUNNER_TEMP/assay"
        tar -C "$GITHUB_ACTION_PATH" --exclude=./.git --exclude=./node_modules --exclude=./dist -c . | tar -C "$RUNNER_TEMP/assay" -x
        cd "$RUNNER_TEMP/assay"
        npm ci --include=dev --no-audit --no-fund

    - name: Run Assay
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_CHECKS: ${{ inputs.checks }}
        INPUT_SIGNERS: ${{ inputs.signers }}
        PULL_BASE: ${{ github.event.pull_request.base.ref }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PULL_REPOSITORY: ${{ github.event.pull_request.head.repo.clone_url }}
      run: |
        refuse() { echo "::error::$1"; exit 2; }
        base=refs/remotes/origin/$PULL_BASE
        [[ $PULL_HEAD ]] || refuse 'This action runs on pull requests only.'
        if ! git cat-file -e "$PULL_HEAD^{commit}" 2>/dev/null || ! git show-ref -q --verify "$base"; then
          refuse 'The checkout lacks the pull request or its base. Give actions/checkout "fetch-depth: 0".'
        fi

        case $INPUT_COMMAND in
          gate)
            [[ -z $INPUT_SIGNERS ]] || refuse '"signers" goes with "command: verify".'
            args=(gate "$PULL_HEAD" --base "$base")
            while IFS= read -r check || [[ $check ]]; do
              if [[ $check == *[![:space:]]* ]]; then args+=("--check=${check%$'\r'}"); fi
            done <<<"$INPUT_CHECKS"
            # For Assay's own refs. Nothing is pushed.
            export GIT_AUTHOR_NAME=Assay GIT_AUTHOR_EMAIL=assay@localhost
            export GIT_COMMITTER_NAME=Assay GIT_COMMITTER_EMAIL=assay@localhost
            ;;
          verify)
            [[ -z $INPUT_CHECKS ]] || refuse '"checks" goes with "command: gate".'
            args=(work verify "--from=$PULL_REPOSITORY")
            if [[ $INPUT_SIGNERS ]]; then
              git cat-file blob "$base:$INPUT_SIGNERS" >"$RUNNER_TEMP/assay-signers" ||
                refuse 'The base has no such file of signers.'
              args+=(--signers "$RUNNER_TEMP/assay-signers")
            fi
            # The evidence is about the head, and GitHub checks out a trial merge.
            git checkout -q --detach "$PULL_HEAD"
            ;;
          *) refuse '"command" must be gate or verify.' ;;
        esac

        # The output quotes the pull request, whose words must not be taken for commands to the runner.
        resume=$(node -p 'crypto.randomUUID()')
        echo "::stop-commands::$resume"
        trap 'echo "::$resume::"' EXIT
        node "$RUNNER_TEMP/assay/dist/assay.cjs" "${args[@]}" 2>&1
