export { anthropicReply, createClaudeHome, startScriptedAnthropicModel } from './anthropic-model.ts';
export { type ConformanceTest, conformance } from './conformance/suites.ts';
export { type DamagedLedger, damagedLedgers } from './replay/damaged-ledgers.ts';
export { given } from './replay/given.ts';
export type { LedgerScript, SampleLedger } from './replay/script.ts';
export { workSpec } from './replay/script.ts';
export { scriptedLedger, validLedgers } from './replay/valid-ledgers.ts';
export {
  createCodexHome,
  type ModelStep,
  modelReply,
  type ScriptedModel,
  startScriptedModel,
} from './scripted-model.ts';
export { describeSimulation, type Simulation, simulate } from './simulation/simulate.ts';
export type { ScriptedAgent, ScriptedExit, ScriptedProgram, ScriptedTurn } from './world.ts';
export { createWorld, type World, type WorldSeed } from './world.ts';
