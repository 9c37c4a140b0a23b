import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import { parseContract } from '../documents/contract.ts';
import type { Parsed } from '../documents/source.ts';
import { code, fenced } from '../dossier/markdown.ts';
import { type Issue, issue } from '../issue.ts';
import type { Workflow } from '../spec/work-spec.ts';
import { clip } from '../text.ts';
import { answerSchemaOf, boundedList, faultList, render } from './render.ts';
import adapterTemplate from './templates/adapter.md?raw';

const ANSWER_CHARS = 40_000;

/** An answer that could not be used, and why. */
export interface Rejected {
  readonly answer: string;
  readonly issues: ReadonlyArray<Issue>;
}

export function adapterPrompt(document: string, workflow: Workflow, rejected?: Rejected): string {
  const view = {
    document: fenced(document, 'markdown'),
    standing: boundedList(workflow.validations.map(({ id, command }) => `${id}: ${code(command)}`)),
    rejected: rejected && {
      answer: fenced(clip(rejected.answer, ANSWER_CHARS)),
      issues: faultList(rejected.issues),
    },
  };
  return render(adapterTemplate, view);
}

export const PROPOSAL_FILES = { brief: 'Prompt.md', contract: 'Completion.md' } as const;

const AdaptedTexts = Schema.Struct({ brief: Schema.String, contract: Schema.String });
export type AdaptedTexts = typeof AdaptedTexts.Type;

export const PROPOSAL_SCHEMA: object = answerSchemaOf(AdaptedTexts);

const decode = Schema.decodeUnknownEither(Schema.parseJson(AdaptedTexts));

const flaw = (message: string, hint: string): ReadonlyArray<Issue> => [issue('invalid_input', message, hint)];

/** An agent's answer, if a work could be made from it. */
export const readProposal = (answer: string, workflow: Workflow): Parsed<AdaptedTexts> =>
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
