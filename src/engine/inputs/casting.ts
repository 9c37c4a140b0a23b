import * as Effect from 'effect/Effect';
import { parseWorkflow, statedIn } from '../../core/documents/workflow.ts';
import { WORKFLOW_FILE } from '../../core/places.ts';
import { type Casting, cast, type Wish } from '../../core/spec/casting.ts';
import type { AgentProfile } from '../../core/spec/config.ts';
import type { AdvisoryRole } from '../../core/spec/roles.ts';
import { orRefuse, type Program } from '../program.ts';
import { readProjectSource } from './read.ts';
import { readConfig } from './settings.ts';

export interface Consultant extends Casting {
  readonly profile: AgentProfile | null;
  readonly idleMs: number;
}

/** Advice binds no gate, so its agent is chosen by the settings as they are now, and not by a work's snapshot. */
export const consultantFor = (role: AdvisoryRole | 'reviewer', flags: Wish = {}): Program<Consultant> =>
  Effect.gen(function* () {
    const { agents, execution_policy } = yield* readConfig;
    const source = yield* readProjectSource(WORKFLOW_FILE);
    const workflow = yield* orRefuse(parseWorkflow(source));
    const casting = cast(role, statedIn(workflow, source?.text ?? null), execution_policy, flags);
    const profile = new Map(Object.entries(agents)).get(casting.agent) ?? null;
    return { ...casting, profile, idleMs: workflow.execution.idle_timeout_ms };
  });
