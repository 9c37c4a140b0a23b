import { tipOf } from '../engine/git/refs.ts';
import {
  FORGE_REPOSITORY,
  FORGE_URL,
  type InMemoryForge,
  worldForge,
} from '../features/delivery/adapters/in-memory.ts';
import type { World } from './world.ts';

/** Gives a world the remote `origin`, with its `main`, on a forge that needs no setting. Not part of the package. */
export async function addForge(world: World): Promise<InMemoryForge> {
  const { refs } = world.addRemote('origin', `${FORGE_URL}/${FORGE_REPOSITORY}.git`);
  const tip = await world.run(tipOf('main'));
  if (tip) refs.set('refs/heads/main', tip);
  return world.run(worldForge);
}
