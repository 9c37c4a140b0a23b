// A project with many works. Running a thousand takes most of an hour, so one of each kind is run and then copied:
// each copy has its own ledger, dossier and, if the original has one, branch, commit and tree.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { write } from '../world.mjs';
import { chained } from './chain.mjs';
import { insist, spawned } from './measure.mjs';
import { beginProject, create, eventsOf, ledgerFile, run } from './project.mjs';

export const THOUSAND_MIXED = { archived: 880, merged: 50, stopped: 30, interrupted: 10, ready: 30 };

const land = async (world, id) => {
  await run(world, id, 'ready');
  await world.assay('branch', 'merge', '--work-id', id);
};

/** How a created work comes to each status. Those that move `main` are first. */
const WAYS = {
  async archived(world, id) {
    await land(world, id);
    await world.assay('work', 'archive', id);
  },
  merged: land,
  stopped: (world, id) => run(world, id, 'stopped', '--max-iterations', '1'),
  async interrupted(world, id) {
    await run(world, id, 'ready');
    // What a killed run leaves: a run that is open, and a lock that nobody holds.
    write('/', { [ledgerFile(world, id)]: [...chained(eventsOf(world, id).slice(0, -1))].join('') });
  },
  ready: (world, id) => run(world, id, 'ready'),
  created: () => {},
};

const originalOf = (status) => `original-${status}`;

function dossierOf({ root }, id) {
  const folders = ['active', 'completed'].map((state) => join(root, 'docs/exec-plans', state, id)).filter(existsSync);
  return folders
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .map((file) => [relative(root, file), readFileSync(file, 'utf8')]);
}

const inline = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;

const commitOn = (ref, parent, files) =>
  `commit ${ref}\ncommitter Operator <operator@example.com> 0 +0000\n${inline('Copy')}from ${parent}\n${Object.entries(
    files,
  )
    .map(([path, text]) => `M 100644 inline ${path}\n${inline(text)}`)
    .join('')}\n`;

const fastImport = (world, commands) => spawned(world, 'git', ['fast-import', '--quiet', '--force'], commands.join(''));

/** Gives each ID a tree of its own: the given one and a file more. */
function treesAfter(world, tree, ids) {
  const parent = spawned(world, 'git', ['commit-tree', '-m', 'Copy', tree]).stdout.trim();
  const pin = (id) => `refs/assay/${id}/candidate`;
  fastImport(
    world,
    ids.map((id) => commitOn(pin(id), parent, { [`src/${id}.js`]: `// ${id}\n` })),
  );
  return spawned(world, 'git', ['rev-parse', ...ids.map((id) => `${pin(id)}^{tree}`)]).stdout.split('\n');
}

/** Stores the copies' ledgers, and gives their dossiers if those belong in the checkout of `main`. */
async function copy(world, original, ids) {
  const events = eventsOf(world, original);
  const dossier = dossierOf(world, original);
  const onBranch = (await world.git('branch', '--show-current')) !== 'main';
  const tree = onBranch && events.findLast(({ type }) => type === 'tree_captured').data.candidate.tree;
  const trees = onBranch && treesAfter(world, tree, ids);
  const dossiers = ids.map((id, at) => {
    const renamed = (text) => (onBranch ? text.replaceAll(tree, trees[at]) : text).replaceAll(original, id);
    const ledger = [...chained(JSON.parse(renamed(JSON.stringify(events))))];
    write('/', { [ledgerFile(world, id)]: ledger.join('') });
    const asCopied = (path, text) =>
      path.endsWith('events.jsonl') ? ledger.slice(0, text.split('\n').length - 1).join('') : text;
    return Object.fromEntries(dossier.map(([path, text]) => [renamed(path), asCopied(path, text)]));
  });
  if (!onBranch) return Object.assign({}, ...dossiers);
  const tip = await world.git('rev-parse', 'HEAD');
  const branchOf = (id, at) =>
    `${commitOn(`refs/heads/codex/${id}`, tip, { [`src/${id}.js`]: `// ${id}\n`, ...dossiers[at] })}reset refs/assay/${id}/candidate\nfrom refs/heads/codex/${id}\n\n`;
  const removal = `D docs/exec-plans/active/${original}\n`;
  fastImport(
    world,
    ids.map((id, at) => branchOf(id, at).replace(`from ${tip}\n`, `$&${removal}`)),
  );
  return {};
}

/** Makes as many works of each status as `counts` says. The checkout stays where the last of them left it. */
export async function crowd(world, counts) {
  await beginProject(world);
  for (const status of Object.keys(WAYS).filter((each) => counts[each])) {
    const original = originalOf(status);
    await world.git('switch', 'main');
    await create(world, original);
    await WAYS[status](world, original);
    const ids = Array.from({ length: counts[status] - 1 }, (_, at) => `${status}-${at + 1}`);
    if (ids.length) write(world.root, await copy(world, original, ids));
    if (status === 'archived' || status === 'merged') await world.shell('git add . && git commit -qm Copy');
  }
  const { works } = await world.assay('work', 'list', '--all');
  for (const [status, count] of Object.entries(counts)) {
    insist(works.filter((work) => work.status === status).length === count, `${count} ${status} works`);
  }
  return originalOf(Object.keys(WAYS).findLast((status) => counts[status]));
}
