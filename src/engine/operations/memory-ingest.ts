import * as Effect from 'effect/Effect';
import { failure } from '../../core/errors.ts';
import type { MemoryScope } from '../../core/memory/events.ts';
import { MEMORY_LIMITS } from '../../core/memory/statements.ts';
import { plural } from '../../core/text.ts';
import { type Extracted, extractFrom } from '../memory/extract.ts';
import { projectFor } from '../memory/store.ts';
import type { Program } from '../program.ts';

export type { Extracted } from '../memory/extract.ts';

/** Reads a text as if the user had typed it to an agent: what is lasting in it is extracted and reviewed. */
export const ingestMemories = (text: string, { scope }: { readonly scope?: MemoryScope } = {}): Program<Extracted> =>
  Effect.gen(function* () {
    if (text.length > MEMORY_LIMITS.ingestChars) {
      const message = `The text is longer than ${plural(MEMORY_LIMITS.ingestChars, 'character')}.`;
      return yield* failure('limit_exceeded', message, 'Give it in parts, or use `assay memory import`.');
    }
    return yield* extractFrom({ prompts: [text], checks: [], project: yield* projectFor(scope), origin: null, scope });
  });
