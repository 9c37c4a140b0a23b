import { expect } from 'vitest';
import { FIX } from '../e2e/project.ts';
import { commitAll, skillMd, writeTree } from '../features/learning/fixtures/skill-fixtures.ts';
import { session } from '../hook/session.ts';
import { withWork } from './work-walks.ts';

const MIGRATIONS = 'Run a database migration with --staging first';

/** The pages on the hooks, and on what is learned. */
export const SESSION_WALKS = {
  async 'docs/hooks.md'(open) {
    const repo = open();
    await repo.follow('assay plugin install');
    expect(repo.beside.read('home/.codex/config.toml')).toContain('assay-local');
    await repo.sh('assay plugin uninstall --delete-files');
    expect(repo.beside.has('home/.codex/plugins/cache/assay-local')).toBe(false);
    await repo.sh('assay hooks install && assay hooks uninstall');
    await repo.sh('assay mcp --allow write --allow review');
  },

  async 'docs/session-guards.md'(open) {
    const repo = open();
    session(repo).prompt('Rename the logger');
    expect(await repo.sh('assay traces list --here')).toContain('Rename the logger');
  },

  async 'docs/memory.md'(open) {
    const repo = open();
    const real = {};
    async function lookUpItsId() {
      real['3f9a1c'] = (await repo.ok('memory', 'list')).memories[0].id.slice(0, 6);
    }
    await repo.follow('assay memory add', { real, before: { 'assay memory delete': lookUpItsId } });
    expect((await repo.ok('memory', 'list')).memories).toEqual([]);
    await repo.sh('assay memory benchmark');
  },

  async 'docs/skills.md'(open) {
    const repo = open({ files: { 'my-skills/logs.md': skillMd('Logs') } });
    async function admitted(files) {
      repo.beside.write(files);
      return { 'skill-3f9a1c': (await repo.ok('skills', 'admit', '../own')).skill.id };
    }
    const real = await admitted({ 'own/SKILL.md': skillMd('Testing') });
    await repo.ok('skills', 'promote', real['skill-3f9a1c']);
    await admitted({ 'own/check.sh': 'echo checked\n' });
    await repo.follow('--allow-scripts', { real });

    // Git takes a local repository for the default source.
    const source = writeTree(`${repo.scratch}/seeds/agency-agents.git`, { 'testing/api.md': skillMd('API Tester') });
    commitAll(source);
    repo.git('config', '--global', `url.file://${repo.scratch}/seeds/.insteadOf`, 'https://github.com/msitarzewski/');
    await repo.sh('assay skills seed && assay skills seed --source ./my-skills --activate');
    await repo.sh('assay skills export .agents/skills && assay skills export .claude/skills --kind learned');
    const exported = ['.agents/skills/api-tester', '.agents/skills/logs', '.claude/skills/testing'];
    expect(exported.filter((folder) => !repo.has(`${folder}/SKILL.md`))).toEqual([]);

    const advised = open();
    await advised.ok('memory', 'add', MIGRATIONS);
    session(advised).prompt('Add a database migration');
    expect(await advised.sh('assay skills preview "Add a database migration"')).toContain(MIGRATIONS);

    const executor = `if grep -q 41 answer.txt; then ${FIX}; else echo 41 >answer.txt; fi`;
    const taught = await withWork(open, { executor }, 'fix-parser');
    await taught.sh('assay work run fix-parser && assay branch merge fix-parser');
    await taught.sh('assay skills learn');
    expect((await taught.ok('skills', 'list', '--status', 'candidate')).skills).toHaveLength(1);
  },
};
