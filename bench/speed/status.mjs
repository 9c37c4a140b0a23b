import { alternating } from '../timing.mjs';
import { inWorlds } from '../world.mjs';
import { crowd, THOUSAND_MIXED } from './crowd.mjs';
import { assay, bareNodeMs, ratioRow } from './measure.mjs';

const ROUNDS = 15;

/** Each crowd is held against a project with one work of the kind that is made last, and that is inspected. */
const PROJECTS = {
  'one ready work': { counts: { ready: 1 } },
  'one created work': { counts: { created: 1 } },
  '1,000 mixed works': { counts: THOUSAND_MIXED, against: 'one ready work' },
  '1,000 ready works': { counts: { ready: 1000 }, against: 'one ready work' },
  '1,000 created works': { counts: { created: 1000 }, against: 'one created work' },
};

const COMMANDS = { status: () => ['status'], 'work inspect': (id) => ['work', 'inspect', id] };

async function measure(worlds) {
  const [names, projects, ids] = [Object.keys(PROJECTS), Object.values(PROJECTS), []];
  for (const [at, world] of worlds.entries()) ids.push(await crowd(world, projects[at].counts));
  return Object.entries(COMMANDS).flatMap(([command, argsFor]) => {
    const takes = worlds.map((world, at) => () => assay(world, ...argsFor(ids[at])).ms);
    const [bareMs, ...times] = alternating(ROUNDS, [() => bareNodeMs(worlds[0]), ...takes]);
    return projects.map(({ against }, at) => {
      const name = `\`${command}\`, ${names[at]}`;
      return against
        ? ratioRow(name, 1.5, times[at], against, times[names.indexOf(against)])
        : ratioRow(name, 7, times[at], '`node -e 0`', bareMs);
    });
  });
}

export const status = (options) => inWorlds(Object.keys(PROJECTS).length, measure, options);
