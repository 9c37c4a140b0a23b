import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { ALWAYS_PROTECTED } from '../../../../../src/core/places.ts';
import { GUARD_RULES } from '../../../../../src/core/spec/observer.ts';
import { denialText } from '../../../../../src/features/sessions/model/command-guard/rule.ts';
import { judge, lines, misjudged, REPO, ruleFor } from './guard.ts';

const WORKTREE = '/tmp/worktrees/csv';
const WORK = { id: 'csv', checkout: WORKTREE, root: WORKTREE, confined: true };

const within = (bounds, context) => ({
  bounds: () => ({
    root: REPO,
    protected: [...ALWAYS_PROTECTED, 'deploy/prod/**'],
    mayChange: [],
    work: null,
    otherCheckouts: [],
    scratch: ['/tmp'],
    realPath: (path) => path.replace(`${REPO}/link`, `${REPO}/deploy/prod`),
    ...bounds,
  }),
  ...context,
});

const edit = (path) => ({ tool: 'Edit', kind: 'write', path, creates: false });
const patch = (...body) => ({ tool: 'apply_patch', kind: 'patch', patch: ['*** Begin Patch', ...body].join('\n') });

describe('protected paths', () => {
  it('cannot be written by any tool', () => {
    const commands = lines`
      echo x >> WORKFLOW.md
      cat > src/AGENTS.md <<E⏎x⏎E
      cd src && sed -i s/a/b/ ../CLAUDE.md
      sed -i s/a/b/ *.md
      perl -pi -e s/a/b/ WORKFLOW.md
      cp /tmp/WORKFLOW.md .
      mv WORKFLOW.md old.md
      git rm WORKFLOW.md
      git -C deploy mv prod live
      rm -rf .assay
      rm -rf deploy
      echo x > "deploy/prod/$name"
      echo x > link/app.yml
      python3 -c "open('WORKFLOW.md', 'w').write('')"
      apply_patch <<E⏎*** Begin Patch⏎*** Delete File: AGENTS.md⏎*** End Patch⏎E
    `;
    const tools = [
      edit('WORKFLOW.md'),
      edit(`${REPO}/src/../.assay/config.toml`),
      patch('*** Update File: a.md', '*** Move to: AGENTS.md'),
    ];
    expect(misjudged([...commands, ...tools], 'protected_path', within())).toEqual([]);
  });

  it('can be read, and do not reach their neighbours', () => {
    const commands = lines`
      cat WORKFLOW.md > /tmp/WORKFLOW.md
      cp WORKFLOW.md notes.md
      sed -n 1,5p AGENTS.md
      cp -r dist/* .
      rm -rf deploy/staging
      rm link
      npx prettier --write .
      find . -name '*.pyc' -delete
    `;
    const quoting = patch('*** Add File: notes.md', '+*** Update File: WORKFLOW.md');
    expect(misjudged([...commands, quoting], null, within())).toEqual([]);
  });

  it('give way to May Change', () => {
    const allowed = within({ mayChange: ['AGENTS.md'] });
    expect(ruleFor(edit('AGENTS.md'), allowed)).toBeNull();
    expect(ruleFor(edit('WORKFLOW.md'), allowed)).toBe('protected_path');
  });

  it('are protected in every checkout', () => {
    expect(ruleFor(edit(`${WORKTREE}/WORKFLOW.md`), within({ work: WORK }))).toBe('protected_path');
  });

  it("take in the settings' globs, from the project's root", () => {
    const context = within({ root: `${REPO}/app` }, { settings: { protected: ['*.lock', '!AGENTS.md'] } });
    expect(misjudged([edit('app/yarn.lock'), edit('app/AGENTS.md')], 'protected_path', context)).toEqual([]);
    expect(ruleFor(edit('yarn.lock'), context)).toBeNull();
  });
});

describe('a work with a worktree', () => {
  const context = within({ work: WORK, otherCheckouts: ['/tmp/worktrees/other'] });

  it('confines writes to it', () => {
    const outside = [
      edit('a.js'),
      edit('~/.bashrc'),
      edit('/tmp/worktrees/other/a.js'),
      `touch ${WORKTREE}/../other/a`,
    ];
    expect(misjudged([...outside, 'git apply fix.diff'], 'outside_worktree', context)).toEqual([]);
    expect(judge(edit('a.js'), context).instead).toContain(WORKTREE);
  });

  it('leaves scratch folders, devices and reading alone', () => {
    const calls = [edit(`${WORKTREE}/a.js`), `cd ${WORKTREE} && touch a`, 'ls > /tmp/log 2> /dev/null', 'ls > "$log"'];
    expect(misjudged(calls, null, context)).toEqual([]);
  });

  it('confines nothing unless it says so', () => {
    expect(ruleFor(edit('a.js'), within({ work: { ...WORK, confined: false } }))).toBeNull();
  });
});

describe('settings', () => {
  it('may require a work before edits', () => {
    const settings = { require_work: true };
    expect(ruleFor(edit('a.js'), within())).toBeNull();
    expect(misjudged([edit('a.js'), 'sed -i s/a/b/ a.js'], 'require_work', within({}, { settings }))).toEqual([]);
    expect(misjudged([edit('/tmp/Brief.md'), 'git pull', 'npm test'], null, within({}, { settings }))).toEqual([]);
    expect(ruleFor(edit('a.js'), within({ work: { ...WORK, checkout: REPO } }, { settings }))).toBeNull();
  });

  it('switch off one rule, or all', () => {
    const settings = { off: ['forced_push', 'remove_git'] };
    expect(misjudged(['git push -f', 'rm -rf .git'], null, { settings })).toEqual([]);
    expect(ruleFor('git push -f; git stash clear', { settings })).toBe('drop_stash');
    expect(ruleFor('git stash clear', { settings: { enabled: false } })).toBeNull();
  });

  it('deny and allow by pattern, one program at a time', () => {
    const settings = { deny: ['terraform destroy'], allow: ['git push --force-with-lease'] };
    expect(ruleFor('cd infra && sudo terraform -chdir=a destroy', { settings })).toBe('deny');
    expect(misjudged(['echo terraform destroy', 'git push origin --force-with-lease'], null, { settings })).toEqual([]);
    expect(ruleFor('git push --force-with-lease && git push -f', { settings })).toBe('forced_push');
  });
});

it('asks for the bounds only when a call writes', () => {
  const bounds = () => expect.unreachable();
  expect(misjudged(['npm test 2>&1 > /dev/null', { tool: 'Read', kind: 'read', path: 'a' }], null, { bounds })).toEqual(
    [],
  );
});

it('tells a folder from a branch by looking', () => {
  const exists = (path) => path === `${REPO}/src`;
  expect(ruleFor('git checkout src', { exists })).toBe('discard_changes');
  expect(ruleFor('git checkout main', { exists })).toBeNull();
});

it('says why and what to do instead, without control characters', () => {
  expect(denialText(judge('git reset --hard'))).toMatch(/\(hard_reset\).*uncommitted changes.*git stash/);
  expect(denialText(judge("rm -rf $'\\e[2J\\n'$dir/.git"))).toContain('Removing `?[2J …/.git` would delete');
});

it('the manual lists every rule', () => {
  const listed = readFileSync('docs/session-guards.md', 'utf8').matchAll(/^\| `(\w+)` +\|/gm);
  expect([...listed].map(([, rule]) => rule)).toEqual(GUARD_RULES);
});
