import * as Effect from 'effect/Effect';
import { failure } from '../../../../core/errors.ts';
import { plural } from '../../../../core/text.ts';
import type { Program } from '../../../../engine/program.ts';
import { secretsFor } from '../../../../engine/room/carry.ts';
import type { MemoryScope } from '../../model/memory/events.ts';
import { MEMORY_LIMITS } from '../../model/memory/statements.ts';
import type { Memory } from '../../model/memory/view.ts';
import { isLearning } from '../knowledge/enabled.ts';
import { type Extracted, extractFrom, recordReviewed } from './extract.ts';
import { projectFor } from './store.ts';

export type { Extracted } from './extract.ts';

/** Reads a text as if the user had typed it to an agent: what is lasting in it is extracted and reviewed. */
export const ingestMemories = (text: string, { scope }: { readonly scope?: MemoryScope } = {}): Program<Extracted> =>
  Effect.gen(function* () {
    if (text.length > MEMORY_LIMITS.ingestChars) {
      const message = `The text is longer than ${plural(MEMORY_LIMITS.ingestChars, 'character')}.`;
      return yield* failure('limit_exceeded', message, 'Give it in parts, or use `assay memory import`.');
    }
    return yield* extractFrom({ prompts: [text], checks: [], project: yield* projectFor(scope), origin: null, scope });
  });

/** What an agent offers. It is at best a fact in quarantine, whatever it says of the user. */
export const suggestMemory = (text: string): Program<{ readonly memories: ReadonlyArray<Memory> }> =>
  Effect.gen(function* () {
    if (!(yield* isLearning)) return { memories: [] };
    const [project, secrets] = [yield* projectFor(undefined), yield* secretsFor(null)];
    const quotes = [{ source: 'S1', quote: text }];
    const candidate = { text, kind: 'fact', scope: 'project', confidence: 1, expires_in_days: null, quotes } as const;
    const sources = [{ id: 'S1', role: 'assistant', text }] as const;
    return { memories: (yield* recordReviewed([candidate], { sources, secrets, project }, 'model', null)) ?? [] };
  });
