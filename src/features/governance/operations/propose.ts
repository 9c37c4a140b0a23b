import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { digest } from '../../../core/digest.ts';
import { failure } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import { relativeTo } from '../../../core/tree.ts';
import { orRefuse, type Program } from '../../../engine/program.ts';
import { Files } from '../../../services/files.ts';
import { Project } from '../../../services/project.ts';
import { evidenceSince } from '../model/evidence.ts';
import { nextId } from '../model/project/rules.ts';
import type { Proposal } from '../model/project/state.ts';
import { type Mask, MOST, tooMany, typedLine } from '../model/project/typed.ts';
import { tieTo } from './project/entry.ts';
import { changeRecord, newest } from './project/record.ts';
import { surveyWorks } from './project/survey.ts';
import { proposalName, refreshViews, viewPath } from './project/views.ts';

const RESEARCH_BYTES = 64 * 1024 * 1024;

export interface ProposalRequest {
  readonly title: string;
  /** Absolute paths of local files. Only their names and hashes are recorded. */
  readonly research?: ReadonlyArray<string>;
}

const cite = (path: string, mask: Mask): Program<Proposal['research'][number]> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const [found] = yield* files.inspect([path]);
    const bytes = found?.kind === 'file' || found?.kind === 'link' ? yield* files.read(path, RESEARCH_BYTES) : null;
    if (!bytes) return yield* failure('not_found', `There is no file ${path}.`, 'Give --research a local file.');
    return { path: mask(relativeTo((yield* Project).checkout, path) ?? path), hash: digest(bytes) };
  });

/** Records a proposal, and drafts its page with the present figures as evidence. */
export const draftProposal = ({
  research: paths = [],
  ...request
}: ProposalRequest): Program<{
  readonly proposal: Proposal;
  readonly file: string;
  readonly warnings: ReadonlyArray<Issue>;
}> =>
  Effect.gen(function* () {
    const { mask } = yield* tieTo(undefined);
    const title = yield* orRefuse(typedLine('--title', request.title, MOST.titleChars, mask));
    if (paths.length > MOST.paths) return yield* orRefuse(tooMany('--research', MOST.paths, 'file'));
    const research = yield* Effect.forEach(new Set(paths), (path) => cite(path, mask));
    const survey = yield* surveyWorks;
    const { proposals } = yield* changeRecord((record) => {
      const data = { id: nextId(record, 'proposals'), title, research, evidence: evidenceSince(null, survey, record) };
      return Either.right([{ type: 'proposal_made', data }]);
    });
    const proposal = yield* newest(proposals);
    yield* refreshViews;
    return { proposal, file: yield* viewPath(proposalName(proposal)), warnings: survey.warnings };
  });
