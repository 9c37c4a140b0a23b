import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Random from 'effect/Random';
import type { Work } from '../../../../core/work/state.ts';
import { requireHome } from '../../../../engine/home.ts';
import { requireDisk } from '../../../../engine/home-disk.ts';
import { readObserver } from '../../../../engine/inputs/user-settings.ts';
import type { Program } from '../../../../engine/program.ts';
import {
  injectionRecord,
  OBSERVATION_VERSION,
  type Observation,
  observationId,
  spoolFolder,
} from '../../../sessions/index.ts';
import { sessionOfWork } from '../../model/runtime-skill/injection.ts';
import type { RuntimeSkill } from '../../model/runtime-skill/skill.ts';

/** Gives the work's coming pass a trace, which holds the injection and nothing else. */
export const recordPass = (work: Work, { links, text }: RuntimeSkill): Program<void> =>
  Effect.gen(function* () {
    if (!(yield* readObserver).enabled) return;
    const [{ project }, nowMs, pass] = [yield* requireHome, yield* Clock.currentTimeMillis, work.iterations + 1];
    const observation: Observation = {
      v: OBSERVATION_VERSION,
      id: observationId(nowMs, pass, yield* Random.next),
      at: new Date(nowMs).toISOString(),
      agent: 'assay',
      session_id: sessionOfWork(project, work.id),
      turn_id: `pass-${pass}`,
      project,
      // Only hooks make the keyed hashes.
      cwd: { hash: '', chars: 0 },
      ...injectionRecord([{ kind: 'work', id: work.id }, ...links], { hash: '', chars: text.length }),
    };
    const path = `${spoolFolder(observation.session_id)}/${observation.id}.json`;
    yield* (yield* requireDisk).write(path, JSON.stringify(observation));
  });
