import * as Schema from 'effect/Schema';
import { Role } from '../work/agent-outcome.ts';

/** The parts in which an agent gives advice, which no gate reads. */
export const AdvisoryRole = Schema.Literal('scout', 'adapter', 'escalation', 'planner');
export type AdvisoryRole = typeof AdvisoryRole.Type;

/** Every part that an agent can play. Only the executor may write. */
export const AgentRole = Schema.Literal(...Role.literals, ...AdvisoryRole.literals);
export type AgentRole = typeof AgentRole.Type;

/** What a scout is sent to look at. */
export const ScoutRole = Schema.Literal('repo-map', 'tests', 'docs', 'security', 'architecture');
export type ScoutRole = typeof ScoutRole.Type;

/** Reads `tests` and `scout-tests` alike. */
export const parseScoutRole = (text: string): ScoutRole | null =>
  ScoutRole.literals.find((role) => text === role || text === `scout-${role}`) ?? null;
