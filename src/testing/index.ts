export { conformance } from './conformance/suites.ts';
export { damagedLedgers } from './replay/damaged-ledgers.ts';
export { given } from './replay/given.ts';
export { workSpec } from './replay/script.ts';
export { scriptedLedger, validLedgers } from './replay/valid-ledgers.ts';
export {
  anthropicReply,
  createClaudeHome,
  createCodexHome,
  modelReply,
  startScriptedAnthropicModel,
  startScriptedModel,
} from './scripted-model.ts';
export { simulate } from './simulation/simulate.ts';
export { createWorld } from './world.ts';

// The types that the exports above reach. `npm run api` writes the rest of this file.

export type { InMemoryRemote } from '../adapters/in-memory/git-remotes.ts';
export type { AddRemote } from './conformance/git-remotes.ts';
export type { AdapterLayer, ConformanceSuite, ConformanceTest, Listen } from './conformance/suites.ts';
export type { AgentHomeOptions, ModelReply, ModelServer, ScriptedStep } from './model-server.ts';
export type { DamagedLedger, DamageKind, LedgerFault } from './replay/damaged-ledgers.ts';
export type { Given, WhenDecided } from './replay/given.ts';
export type { LedgerAct, LedgerScript, SampleLedger, SpecDocuments, StepOutcomes } from './replay/script.ts';
export type { MessagesRequest, ModelRequest, ModelStep, ScriptedModel } from './scripted-model.ts';
export type { Breach } from './simulation/checkers.ts';
export type { Played, StrikeKind } from './simulation/process.ts';
export type { Simulation, SimulationOptions } from './simulation/simulate.ts';
export type {
  ScriptedAgent,
  ScriptedEffects,
  ScriptedExit,
  ScriptedProgram,
  ScriptedTurn,
  World,
  WorldSeed,
} from './world.ts';
export type { Writes } from './writes.ts';
