import { parentPort, workerData } from 'node:worker_threads';

const { simulate, describeSimulation } = (await import(workerData)).default;

parentPort.on('message', async ({ first, count, of, verbose }) => {
  const tally = {};
  const reports = [];
  const add = (name) => {
    tally[name] = (tally[name] ?? 0) + 1;
  };
  for (let seed = first; seed < first + count; seed++) {
    const simulation = await simulate(seed, { of });
    add('simulations');
    for (const { struck, codes } of simulation.steps)
      for (const name of new Set([struck ?? [], codes].flat())) add(name);
    if (simulation.breaches.length) add('failed');
    if (simulation.breaches.length || verbose) reports.push(describeSimulation(simulation));
  }
  parentPort.postMessage({ tally, reports });
});
