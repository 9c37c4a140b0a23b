import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { searchIndex } from '../../../../src/features/learning/operations/collection.ts';
import { listSkills, proposeSkill } from '../../../../src/features/learning/operations/skills.ts';
import { createWorld } from '../../../../src/testing/index.ts';
import { atHome } from '../knowledge/home.ts';
import { scratchFolder } from '../knowledge/scratch.ts';

export const DRAFT = {
  name: 'Migrate the database',
  description: 'Use when a change needs a migration.',
  steps: ['Write the migration first.', 'Run it against a copy.'],
};

export const SCRIPT = { path: 'scripts/check.sh', content: 'echo checked\n' };

export const proposal = (origin, draft = {}, more = {}) =>
  proposeSkill({ draft: { ...DRAFT, ...draft }, citations: [], origin, project: 'repo-1', ...more });

/** An in-memory world whose skills are on the real disk. */
export async function newHome(options = {}) {
  const world = await createWorld({ files: { 'README.md': '' } });
  const home = atHome(world, scratchFolder(), options);
  return {
    ...home,
    world,
    propose: async (...args) => (await home.run(proposal(...args))).id,
    statuses: async () => (await home.run(listSkills())).map(({ status }) => status),
    recall: (text = 'migration', project = 'repo-1') =>
      home.run(searchIndex({ index: 'skills', nowMs: 0, text, project, limit: 9, relevantOnly: false })),
  };
}

export const skillMd = (name, body = '## Rules\n- Test every endpoint twice.\n') =>
  `---\nname: ${name}\ndescription: Use it for ${name.toLowerCase()}.\n---\n${body}`;

export function writeTree(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** Commits all that is in a folder, and gives the commit. */
export function commitAll(folder) {
  const env = { PATH: process.env.PATH, HOME: folder, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args) => execFileSync('git', args, { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  git('init', '--quiet');
  git('add', '.');
  git('-c', 'user.name=Operator', '-c', 'user.email=operator@example.com', 'commit', '--quiet', '-m', 'Add skills');
  return git('rev-parse', 'HEAD');
}
