import { addDebt, addDecision, resolveDebt } from '../../src/features/governance/operations/entries.ts';
import { draftProposal, reviewGovernance } from '../../src/features/governance/operations/governance.ts';
import { bluffs, fixes, ID, ran } from '../engine/story.ts';

/** A project whose own ledger holds every type of event. */
export async function keptProject() {
  const world = await ran({ executor: [bluffs(), fixes()] });
  await world.run(addDebt({ title: 'No overflow check', reason: 'Rare.', severity: 'high', paths: ['src/**'] }));
  await world.run(addDebt({ title: 'It subtracts', reason: 'A slip.', workId: ID }));
  await world.run(resolveDebt('DEBT-0002', { reason: 'It adds.', workId: ID }));
  await world.run(addDecision({ title: 'Integers only', reason: 'Simple.' }));
  await world.run(addDecision({ title: 'Any number', reason: 'Asked for.', supersedes: 'DECISION-0001' }));
  await world.run(reviewGovernance());
  await world.run(draftProposal({ title: 'Two repair rounds', research: ['/repo/README.md'] }));
  return world;
}
