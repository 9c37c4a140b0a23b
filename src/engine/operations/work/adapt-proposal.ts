import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { failure } from '../../../core/errors.ts';
import {
  type AdaptedTexts,
  adapterPrompt,
  PROPOSAL_FILES,
  PROPOSAL_SCHEMA,
  type Rejected,
  readProposal,
} from '../../../core/prompts/adapter.ts';
import type { AgentPreference } from '../../../core/spec/config.ts';
import type { Workflow } from '../../../core/spec/work-spec.ts';
import { plural } from '../../../core/text.ts';
import { joinPath, pathsOf } from '../../../core/tree.ts';
import { addUsage, type Usage } from '../../../core/work/records.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Files } from '../../../services/files.ts';
import { type Document, presentIn, readDocument } from '../../files.ts';
import type { Program } from '../../program.ts';
import { note } from '../../progress.ts';
import { readWorkflow } from '../../settings.ts';
import { consult } from '../../steps/consult.ts';

/** The document goes into the prompt whole, since a cut could drop a requirement unseen. */
const SOURCE_CHARS = 200_000;

export interface AdaptRequest {
  readonly source: Document;
  /** An absolute path. */
  readonly outputDir: string;
  /** Replace the two files if they are there. */
  readonly force?: boolean;
  readonly agent?: string;
  readonly model?: string;
  readonly reasoning_effort?: string;
}

export interface Adapted {
  /** The paths of the two files. */
  readonly brief: string;
  readonly contract: string;
  readonly usage: Usage;
}

/** Asks once, and once more with the reasons if the answer cannot be used. */
const draft = (
  document: string,
  workflow: Workflow,
  flags: AgentPreference,
  rejected?: Rejected,
): Program<{ readonly proposal: AdaptedTexts; readonly usage: Usage }> =>
  Effect.gen(function* () {
    const prompt = adapterPrompt(document, workflow, rejected);
    const { answer, usage, agent } = yield* consult({ role: 'adapter', prompt, answerSchema: PROPOSAL_SCHEMA, flags });
    const read = readProposal(answer, workflow);
    if (Either.isRight(read)) return { proposal: read.right, usage };
    const reasons = read.left.map(({ message }) => message).join(' ');
    if (rejected) {
      const artifacts = yield* Artifacts;
      const hint = `Try again, or with another --model. Its answer is kept in ${artifacts.locate(yield* artifacts.put(answer))}.`;
      return yield* failure(
        'agent_unavailable',
        `The agent ${agent} twice gave texts that cannot be used. ${reasons}`,
        hint,
      );
    }
    yield* note(`Asking again: ${reasons}`);
    const second = yield* draft(document, workflow, flags, { answer, issues: read.left });
    return { ...second, usage: addUsage(usage, second.usage) };
  });

const refuseToReplace = (paths: ReadonlyArray<string>): Program<void> =>
  Effect.gen(function* () {
    const taken = pathsOf(yield* presentIn('', paths));
    if (!taken.length) return;
    return yield* failure(
      'invalid_input',
      `This would replace ${taken.join(' and ')}.`,
      'Choose another --output-dir, or add --force.',
    );
  });

/** Has an agent turn any document into a brief and a contract. Nothing is written unless both can be used. */
export const adaptProposal = ({ source, outputDir, force, ...flags }: AdaptRequest): Program<Adapted> =>
  Effect.gen(function* () {
    const { file, text } = yield* readDocument(source);
    if (!text.trim()) return yield* failure('invalid_input', `${file} is empty.`, 'Say what is wanted.');
    if (text.length > SOURCE_CHARS) {
      const message = `${file} is longer than ${plural(SOURCE_CHARS, 'character')}.`;
      return yield* failure('limit_exceeded', message, 'Split it, and adapt each part.');
    }
    const [folder] = yield* Files.inspect([outputDir]);
    if (folder?.kind === 'file') return yield* failure('invalid_input', `${outputDir} is a file.`, 'Name a folder.');
    const brief = joinPath(outputDir, PROPOSAL_FILES.brief);
    const contract = joinPath(outputDir, PROPOSAL_FILES.contract);
    const vacant = force ? Effect.void : refuseToReplace([brief, contract]);
    yield* vacant;
    const workflow = yield* readWorkflow;
    const { proposal, usage } = yield* draft(text, workflow, flags);
    // The turn may have taken minutes.
    yield* vacant;
    yield* Files.write(brief, proposal.brief);
    yield* Files.write(contract, proposal.contract);
    return { brief, contract, usage };
  });
