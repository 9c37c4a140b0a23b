export { type CodexHomeOptions, createCodexHome } from './codex-home.ts';
export { type ScriptedModel, startScriptedModel } from './scripted-model.ts';
export { createWorld, type World, type WorldSeed } from './world.ts';
export type { ScriptedExit, ScriptedProgram, ScriptedTurn } from './world-script.ts';
