import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import { parseContract } from '../documents/contract.ts';
import type { Parsed } from '../documents/source.ts';
import { type Issue, issue } from '../issue.ts';
import type { Workflow } from '../spec/workflow.ts';
import { answerSchemaOf } from './answer-schema.ts';

export const PROPOSAL_FILES = { brief: 'Prompt.md', contract: 'Completion.md' } as const;

const Proposal = Schema.Struct({ brief: Schema.String, contract: Schema.String });
export type Proposal = typeof Proposal.Type;

export const PROPOSAL_SCHEMA: object = answerSchemaOf(Proposal);

const decode = Schema.decodeUnknownEither(Schema.parseJson(Proposal));

const flaw = (message: string, hint: string): ReadonlyArray<Issue> => [issue('invalid_input', message, hint)];

/** An agent's answer, if a work could be made from it. */
export const readProposal = (answer: string, workflow: Workflow): Parsed<Proposal> =>
  Either.gen(function* () {
    const { brief, contract } = yield* Either.mapLeft(decode(answer), () =>
      flaw('The answer is not a JSON object with the strings "brief" and "contract".', 'Give only that object.'),
    );
    if (!brief.trim()) return yield* Either.left(flaw(`${PROPOSAL_FILES.brief} is empty.`, 'Say what is wanted.'));
    const { validations } = yield* parseContract({ file: PROPOSAL_FILES.contract, text: contract });
    if (![...validations, ...workflow.validations].some(({ held_out }) => !held_out)) {
      const hint = 'List a command under "## Validation IDs".';
      return yield* Either.left(flaw(`${PROPOSAL_FILES.contract} has no validation.`, hint));
    }
    return { brief: `${brief.trim()}\n`, contract: `${contract.trim()}\n` };
  });
