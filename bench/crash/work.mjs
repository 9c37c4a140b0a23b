// One work, from its creation to the archive.
import { audit } from './audit.mjs';
import { makeProject, moveBase } from './project.mjs';

export { MANNERS } from './kill.mjs';

/** A kill falls within `reach` of the unkilled command's time. Below 1, several fit before the command is through. */
export const STAGES = {
  create: {
    args: ['work', 'create', 'w', '--brief', '../Brief.md', '--contract', '../Contract.md'],
    tries: 1,
    reach: 1,
  },
  run: { args: ['work', 'run', 'w'], again: ['work', 'resume', 'w'], tries: 9, reach: 0.4 },
  merge: { args: ['branch', 'merge', '--work-id', 'w'], tries: 5, reach: 0.9 },
  archive: { args: ['work', 'archive', 'w'], tries: 3, reach: 0.9 },
};

/** Any twelve seeds in a row give all twelve variants. */
export const variantOf = (seed) => ({
  worktree: seed % 2 === 1,
  moved: seed % 4 >= 2,
  merge: ['merge', 'squash', 'ff'][seed % 3],
});

export const describe = ({ worktree, moved, merge }) =>
  `${worktree ? 'worktree' : 'in place'}, ${moved ? 'moved' : 'unmoved'} base, ${merge}`;

/** What lands depends only on whether the base moved, so two unkilled works serve all variants. */
export const controlOf = ({ moved }) => moved;

export async function story(world, variant, getThrough) {
  await makeProject(world, `merge: ${variant.merge}`);
  await getThrough('create');
  await getThrough('run', variant.worktree ? ['--worktree'] : []);
  if (variant.moved) await moveBase(world);
  await getThrough('merge');
  await getThrough('archive');
  return audit(world, variant);
}
