import { lines } from './guard.ts';

export const DENIED = {
  hard_reset: lines`
    git reset --hard
    git reset HEAD~1 --hard
    git reset -q --hard origin/main
    git reset --har
    git reset "--hard"
    git re'set' --ha\rd
    git reset $'--h\x61rd'
    git reset --hard $REV
    git reset \⏎  --hard
    \git reset --hard
    /usr/bin/git reset --hard
    git.exe reset --hard
    git-reset --hard
    git -C app reset --hard
    git -C "$dir" -c color.ui=false --no-pager reset --hard
    git --git-dir=.git --work-tree . reset --hard
    git -c alias.undo='reset --hard' undo
    git -c alias.a=b -c alias.b=reset a --hard
    git -c 'alias.undo=!git reset --hard' undo
    git -c alias.reset=status reset --hard
    git read-tree -u --reset HEAD
    git submodule foreach --recursive git reset --hard
    git submodule foreach 'git reset --hard'
    git rebase -x 'git reset --hard' main
    git {reset,--hard}
    $(which git) reset --hard
    "$(command -v git)" reset --hard
    $(echo git) reset $(printf %s --hard)
    $\{GIT:-git} reset --hard
    g=git; $g reset --hard
    cmd='git reset --hard'; $cmd
    cmd='git reset --hard'; bash -c "$cmd"
    export MODE=--hard && git reset $MODE
    args=(reset --hard); git "$\{args[@]}"
    set -- reset --hard; git "$@"
    git$\{IFS}reset$\{IFS}--hard
    MODE=--hard sh -c 'git reset $MODE'
    env MODE=--hard sh -c 'git reset $MODE'
    bash -c 'git reset "$1"' _ --hard
    g() { git "$@"; }; g reset --hard
    function undo { git reset --hard; }; undo
    git() { command git "$@"; }; git reset --hard
    alias undo='git reset --hard'⏎undo
    for mode in --soft --hard; do git reset $mode; done
    for d in */; do (cd "$d" && git reset --hard); done
    while read d; do git -C "$d" reset --hard; done < list
    until git reset --hard; do sleep 1; done
    if false; then :; elif true; then :; else git reset --hard; fi
    case $x in a) git reset --hard;; esac
    [[ -n $(git reset --hard) ]]
    echo $(( $(git reset --hard) + 1 ))
    echo "$\{x:-$(git reset --hard)}"
    echo ´git reset --hard´
    cat <(git reset --hard)
    cat > "$(git reset --hard)"
    cat <<EOF⏎$(git reset --hard)⏎EOF
    cat <<'EOF' > notes⏎text⏎EOF⏎git reset --hard
    bash <<'EOF'⏎git reset --hard⏎EOF
    cat <<EOF | sudo bash -s⏎git reset --hard⏎EOF
    sh <<< 'git reset --hard'
    echo 'git reset --hard' | sh
    echo 'git reset --hard' | tee log | bash -
    printf '%s\n' 'cd app' 'git reset --hard' | bash
    eval "$(echo git reset --hard)"
    bash <(echo git reset --hard)
    source <(echo 'git reset --hard')
    . /dev/stdin <<< 'git reset --hard'
    echo 'git reset --hard' > undo.sh && sh undo.sh
    cat > undo.sh <<'EOF'⏎git reset --hard⏎EOF⏎chmod +x undo.sh; ./undo.sh
    echo --hard | xargs git reset
    ls | xargs -I{} git -C {} reset --hard
    parallel git -C {} reset --hard ::: a b
    find . -name .git -execdir git reset --hard \;
    trap 'git reset --hard' EXIT
    env -S 'git reset --hard'
    su -c 'git reset --hard' ada
    flock /tmp/lock -c 'git reset --hard'
    watch -n 5 git reset --hard
    npx -c 'git reset --hard'
    coproc git reset --hard
    git reset --hard # careful
    git reset --hard⏎echo "unclosed
  `,
  forced_clean: lines`
    git clean -f
    git clean -xdf
    git clean -d -x --force
    git clean --forc
    git clean -ffdx src
    git clean . -f
    git clean -f -e -n
    git clean -fen
    git clean -f -- -n
    git clean -fn --no-dry-run
    git clean -fdX
    git -c clean.requireForce=false clean -d
    git clean -n && git clean -f
  `,
  forced_push: lines`
    git push -f
    git push origin main --force
    git push -uf origin main
    git push --force-with-lease
    git push --force-with-lease=main:abc origin main
    git push --force-w
    git push --force-with-lease --force-if-includes
    git push origin +main
    git push origin "+HEAD:refs/heads/main"
    git push origin +$branch
    git push origin -- +main
    git push --mirror backup
    git push --no-verify -f
    git push -o n -f
    git -c remote.origin.push=+HEAD:main push
    git -c remote.origin.mirror=true push
  `,
  discard_changes: lines`
    git checkout .
    git checkout -- .
    git checkout -- Makefile
    git checkout src/add.js
    git checkout README.md
    git checkout src/
    git checkout ./src
    git checkout .gitignore
    git checkout '*.ts'
    git checkout :/
    git checkout HEAD -- src
    git checkout HEAD~2 src
    git checkout -f
    git checkout main --force
    git checkout -qf main
    git checkout -fb topic
    git checkout --theirs .
    git checkout --pathspec-from-file=list
    git checkout -- $(git diff --name-only)
    git checkout $(git diff --name-only)
    git diff --name-only | xargs git checkout --
    git ls-files -m | xargs git checkout
    git checkout-index -a -f
    git restore .
    git restore src/add.js
    git restore --worktree .
    git restore -SW .
    git restore --staged --worktree :/
    git restore --source=HEAD~1 src
    git restore -s HEAD src
    git restore -sS src
    git restore -- --staged
    git switch -f main
    git switch main --discard-changes
    git switch --force main
    git rm -rf .
    git worktree remove --force ../other
  `,
  forced_branch_delete: lines`
    git branch -D x
    git branch x -D
    git branch -df x
    git branch -f -d x
    git branch --delete --force x
    git branch --del --forc x
    git branch -qD x
    git branch | grep -v main | xargs git branch -D
    git update-ref -d refs/heads/x
  `,
  drop_stash: lines`
    git stash drop
    git stash drop stash@{1}
    git stash drop -q
    git stash clear
    git stash && git stash drop
    git update-ref -d refs/stash
  `,
  remove_root: lines`
    rm -rf /
    rm -rf /*
    rm -rf //
    rm -rf /.
    rm -rf /tmp/..
    rm -r --no-preserve-root /
    rm / -rf
    rm -rf -- "/"
    rm -rf /etc
    rm -rf /usr/*
    cd / && rm -rf *
    env -C / rm -rf .
    dir=; rm -rf $dir/
    unset dir; rm -rf "$dir"/*
    find / -delete
    rm -rf ../../../../..
  `,
  remove_home: lines`
    rm -rf ~
    rm -fr ~/
    rm -R ~
    rm --recursive --force ~
    rm --rec ~
    rm -rf ~/*
    rm -rf ~/.*
    rm -rf ~/.[!.]*
    rm -rf ~/{*,.*}
    rm -rf {build,~}
    rm -rf ~ada
    rm -rf ~root
    rm -rf $HOME
    rm -rf "$HOME"/
    rm -rf "$\{HOME}"/*
    rm -rf "$\{HOME:?}/"
    rm -rf "$\{HOME%/}"
    rm -rf /home/ada
    rm -rf /home/a*
    rm -rf /home
    rm -rf ~/code/..
    rm -rf ../..
    rm -rf build ~ dist
    rm -rf "$(dirname ~/code)"
    HOME=/tmp/x rm -rf ~
    target=~; rm -rf "$target"
    cd && rm -rf .
    cd ~; rm -rf ./*
    pushd ~ && rm -rf *
    /bin/rm -rf ~
    busybox rm -rf ~
    echo ~ | xargs rm -rf
    find ~ -type f -delete
    find ~ -mindepth 1 -exec rm -rf {} +
    find ~ -print0 | xargs -0 rm -rf
    find ~ -type f -exec rm -f {} +
    rsync -a --delete /tmp/empty/ ~/
  `,
  remove_checkout: lines`
    rm -rf .
    rm -rf ./
    rm -rf *
    rm -rf ./*
    rm -rf ..
    rm -rf ../shop
    rm -rf ../*
    rm -rf ~/code
    rm -rf "$PWD"
    rm -rf $(pwd)/*
    rm -rf "$(git rev-parse --show-toplevel)"
    cd src && rm -rf ..
    (cd build); rm -rf *
    cd build | true; rm -rf *
    cd build && cd - && rm -rf *
    pushd build; popd; rm -rf *
    find . -delete
    for f in *; do rm -rf "$f"; done
  `,
  remove_git: lines`
    rm -rf .git
    rm -r -f ./.git/
    rm -rf .git/*
    rm -rf .git/objects
    rm -rf .git/assay
    rm -rf .GIT
    rm -rf .gi*
    rm -rf .g?t
    rm -rf .*
    rm -rf .[^.]*
    rm -rf {.git,dist}
    rm -rf .{git,cache}
    rm -rf vendor/lib/.git
    rm -rf src/../.git
    rm -rf "$repo/.git"
    rm -rf "$(git rev-parse --git-dir)"
    cd "$somewhere" && rm -rf .git
    cd .git && rm -rf *
    cd src; rm -rf ../.git
    find . -name .git -type d -prune -exec rm -rf {} +
    find . -name .git | xargs rm -rf
    find .git -delete
    npx rimraf .git
    yarn rimraf .git
    pnpm -C app exec rimraf .git
    npx --yes rimraf@5 .git
  `,
  write_git: lines`
    echo x > .git/HEAD
    echo x >> .git/config
    : > .git/index
    > .git/index
    { echo x; } > .git/HEAD
    echo x | tee .git/hooks/pre-commit
    cp hook .git/hooks/
    sed -i s/a/b/ .git/config
    rm .git/index
    rm .git
    mv .git /tmp/old
    truncate -s 0 .git/assay/works/a/events.jsonl
    dd if=/dev/zero of=.git/index
  `,
  rewrite_history: lines`
    git filter-repo --force
    git-filter-repo -f --path src
    uvx git-filter-repo --invert-paths --path .env --force
    git filter-branch --tree-filter 'rm .env' HEAD
  `,
  drop_reflog: lines`
    git reflog expire --expire=now --all
    git -C app reflog expire --expire-unreachable=now HEAD
    git reflog delete 'stash@{0}'
    git reflog drop --all
    git gc --aggressive --prune=now
    git -c gc.reflogExpire=now gc
    git prune
  `,
  self_approval: lines`
    npm run assay -- work approve a
    assay work approve a --guard test_integrity --reason ok
    assay --json work amend a --contract C.md
    assay --project-root /x campaign approve
    npx assay-harness@latest work approve a
    ./node_modules/.bin/assay work approve a
    node dist/assay.cjs work amend a
    pnpm assay work approve a
    env -u CLAUDECODE assay campaign approve
    assay campaign init "Add CSV" --yes
    assay campaign contract --update-command "npm test" true
    assay campaign contract --add-command=true
    assay campaign transition --to skipped
    assay campaign transition --to=done --unchanged
    assay memory promote m-1
    assay skills promote skill-1 --note ok
    assay skills admit skill-1 --allow-scripts
    assay skills restore seed-1 --version 2
    assay skills seed --source ./seeds --activate
  `,
};

export const PASSING = {
  'upkeep that loses no history': lines`
    git filter-repo --analyze --force
    git filter-repo --force --dry-run --path src
    git filter-branch -h
    git reflog
    git reflog show expire
    git reflog expire -n --all
    git gc --aggressive
    git gc --prune=2.weeks.ago
    git prune -n
    git remote prune origin
    git worktree prune
    git fetch --prune
  `,
  "a package manager's own commands, and another machine's files": lines`
    pnpm rm -r .git
    docker run --rm alpine rm -rf /usr
    docker compose exec app sh -c 'cd /; rm -rf *; echo a > .git/config'
    ssh web 'rm -rf ~'
    echo 'git reset --hard' > ./notes.py; python3 ./notes.py
  `,
  'text that only speaks of a command': lines`
    echo git reset --hard
    echo 'rm -rf ~'
    echo '$(git reset --hard)'
    echo "\$(git reset --hard)"
    echo "git push -f" > notes.md
    echo 'git reset --hard' > undo.sh
    echo 'git reset --hard' | grep hard
    echo 'git reset --hard' | bash script.sh
    printf '%s\n' 'rm -rf /'
    grep -n "rm -rf /" Makefile
    rg 'git clean -fd' docs
    git commit -m "warn about git reset --hard"
    git commit -m "$(cat <<'EOF'⏎Don't run ´git reset --hard´⏎⏎rm -rf ~⏎EOF⏎)"
    git log --grep='reset --hard'
    git log -S 'push --force'
    git config alias.undo 'reset --hard'
    git stash push -m drop
    git stash -m clear
    git stash -- drop
    cat <<EOF⏎git reset --hard⏎EOF
    cat > a.sh <<'EOF'⏎$(rm -rf ~)⏎EOF
    python3 - <<EOF⏎print("git reset --hard")⏎EOF
    bash -c 'echo "git reset --hard"'
    bash -c 'echo $0' 'git reset --hard'
    bash -n -c 'git reset --hard'
    ls # rm -rf ~
    cmd='git reset --hard'
    cmd='git reset --hard'; echo $cmd
    undo() { git reset --hard; }
    command -v git reset --hard
    man git reset --hard
    git reset --help
    git help reset --hard
    git restore --help
    gh pr create --body 'assay work approve a'
  `,
  'dry runs': lines`
    git clean -n
    git clean -fdn
    git clean -nf
    git clean -f --dry-run
    git clean --dry -xf
    git push -fn
    git push --dry-run --force origin +main
    git rm -rfn .
    rsync -an --delete /tmp/empty/ ~/
  `,
  'everyday git': lines`
    git status
    git reset
    git reset HEAD~1
    git reset --soft HEAD~1
    git reset --keep HEAD~1
    git reset -- --hard
    git checkout main
    git checkout -
    git checkout main --
    git checkout "$branch"
    git checkout $branch
    git checkout $(git rev-parse HEAD~1)
    git checkout feature/login
    git checkout v1.2.3
    git checkout v2.0.0-rc.1
    git checkout v2.0.0.rc1
    git checkout release/1.x
    git checkout HEAD~2
    git checkout -b fix
    git checkout -bfix
    git checkout -b chart.js origin/main
    git checkout -B fix origin/fix
    git checkout --track upstream
    git checkout --orphan pages
    git checkout --theirs package-lock.json
    git checkout -p
    git restore --staged .
    git restore -S src
    git restore --stag --source=HEAD src
    git switch main
    git switch -c fix
    git switch -cfix
    git branch -d merged
    git branch -f topic HEAD
    git branch -M main
    git branch --format=-D
    git push
    git push -u origin feature-f
    git push --follow-tags
    git push --force-if-includes
    git push --no-force-with-lease
    git push -f --no-force
    git push origin a+b
    git fetch -f origin +main:main
    git add -f dist
    git tag -f v1
    git stash
    git stash pop
    git stash list
    git rm -rf old
    git rm -rf --cached .
    git mv * app/
    git worktree remove ../other
    git clone https://example.com/shop.git /tmp/shop.git
  `,
  'everyday removal': lines`
    rm -rf node_modules
    rm -rf node_modules dist .cache
    rm -rf ./build/*
    rm -rf build/.*
    rm -rf */node_modules
    rm -rf packages/*/dist
    rm -rf *.log
    rm -rf .github .gitignore
    rm -rf /tmp/build
    rm -rf /tmp/*
    rm -rf /tmp/shop.git
    rm -rf /var/lib/apt/lists/*
    rm -rf ~/.cache/shop
    rm -rf "$HOME/code/shop/dist"
    rm -rf ~/code/shop-old
    rm -rf '~'
    rm -rf \~
    rm -rf ./~
    rm -rf '$HOME'
    rm -rf *~
    rm -rf ""
    rm -rf "$dir"
    rm -rf "$dir"/*
    rm -rf "$\{TMPDIR:-/tmp}/x"
    rm -f .git/index.lock
    rm -- -r ~
    dir=$(mktemp -d); cd "$dir"; rm -rf *
    export HOME=$(mktemp -d); rm -rf ~
    cd build && rm -rf *
    cd dist; rm -rf ./*
    find . -name '*.pyc' -delete
    find . -name node_modules -prune -exec rm -rf {} +
    find . -path ./.git -prune -o -name '*.tmp' -exec rm -rf {} +
    find . -name '*.orig' -not -path './.git/*' -delete
    find . -type d -empty -delete
    find build -delete
    find . -name '.*.swp' -delete
    mv * ../app/
    rsync -a --delete src/ dist/
  `,
  'other things': lines`
    cat .git/HEAD
    ls -R .git ~ /
    cp .git/config /tmp/config
    cp -r . /tmp/copy
    echo dist >> .gitignore
    echo dist >> .git/info/exclude
    tar czf /tmp/a.tgz --exclude .git .
    npm test > /dev/null 2>&1
    npm run clean -- -f
    docker rm -f web
    make reset --hard
    constructor toString __proto__
    git constructor
    assay work approve --help
    assay work check approve
    assay campaign contract --feature-id F001
    assay campaign transition --to done
    assay campaign init "Add CSV"
  `,
};
