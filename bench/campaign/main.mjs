// Usage: npm run bench:campaign -- [--only jobs|status] [--features 40] [--sleep 5] [--jobs 1,4,8]
//                                  [--sizes 10,1000] [--samples 21] [--keep]
// Times the built program: a whole campaign at several numbers of jobs, and `campaign status` at several sizes.
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { compareJobs } from './jobs.mjs';
import { compareSizes } from './status.mjs';

const PARTS = { jobs: compareJobs, status: compareSizes };

const text = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({
  options: {
    only: { type: 'string' },
    features: text('40'),
    sleep: text('5'),
    jobs: text('1,4,8'),
    sizes: text('10,1000'),
    samples: text('21'),
    keep: { type: 'boolean', default: false },
  },
});

function refuse(message) {
  console.error(message);
  process.exit(2);
}

const read = (name, shape, takes) =>
  shape.test(values[name]) ? values[name].split(',').map(Number) : refuse(`--${name} takes ${takes}.`);
const count = (name) => read(name, /^[1-9]\d*$/, 'a whole number from 1')[0];
const counts = (name) => read(name, /^[1-9]\d*(,[1-9]\d*)*$/, 'whole numbers from 1, with commas between them');

if (values.only !== undefined && !Object.hasOwn(PARTS, values.only)) refuse('--only takes jobs or status.');
const options = {
  features: count('features'),
  sleep: read('sleep', /^\d+(\.\d+)?$/, 'a number of seconds')[0],
  jobs: counts('jobs'),
  sizes: counts('sizes'),
  samples: count('samples'),
  keep: values.keep,
};

console.log(`Node ${process.versions.node} on ${process.platform}, ${availableParallelism()} cores`);
for (const part of values.only ? [values.only] : Object.keys(PARTS)) await PARTS[part](options);
