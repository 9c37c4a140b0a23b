import { MEMORIES } from '../../src/features/learning/model/memory/decide.ts';
import { change } from '../../src/features/learning/operations/collection.ts';
import { deleteMemory } from '../../src/features/learning/operations/delete.ts';
import { ingestMemories } from '../../src/features/learning/operations/extract.ts';
import {
  addMemory,
  governMemories,
  promoteMemory,
  rejectMemory,
} from '../../src/features/learning/operations/memories.ts';

/** A home whose memory ledger holds every type of event. */
export async function memoryStory(world, home) {
  const add = async (text, terms = {}) => (await home.run(addMemory(text, terms))).memory.id;
  const ingest = async (text) => (await home.run(ingestMemories(text))).memories[0].id;

  await add('Use tabs for indentation', { kind: 'preference' });
  const spaces = await ingest('I prefer spaces for indentation');
  await home.run(promoteMemory({ id: spaces }));
  await home.run(change(MEMORIES, { kind: 'rate', ids: [spaces], outcome: 'positive', origin: 'turn:3f9a1c0b7d2e' }));
  await home.run(rejectMemory({ id: await ingest('Write a parser. Never use recursion.') }));
  await home.run(deleteMemory({ id: await add('The pilot customer is called Quillfeather') }));

  await add('默认使用中文回答', { scope: 'user' });
  await add('Use pnpm for installs');
  await add('Always use pnpm for installs.');
  await home.run(governMemories());
  await add('Main is frozen', { expires_in_ms: 1000 });
  await world.advance(1000);
  await home.run(governMemories({ ifDue: true }));
}
