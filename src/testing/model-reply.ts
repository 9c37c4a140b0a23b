import { applyPatch, cut, hang, httpError, runCommand, say } from './scripted-model.ts';

/** The steps of a scripted model, under one name. */
export const modelReply = { say, runCommand, applyPatch, httpError, hang, cut };
