import { expect, it } from 'vitest';
import { catchFault, loadSimulation } from '../../bench/simulate/bundle.mjs';
import { FAULTS } from '../../bench/simulate/faults.mjs';

const sound = await loadSimulation();

it.each(FAULTS)('the simulation catches the fault that $name', async (fault) => {
  const stale = `Seed ${fault.seed} no longer shows it. Find another with \`npm run simulate:faults -- --renew\``;
  expect(await catchFault(fault, sound), stale).not.toBeNull();
});
