import type { GitCase } from './git-case.ts';
import { checkoutCases } from './git-checkouts.ts';
import { objectCases } from './git-objects.ts';

/** Each case needs an empty repository of its own on branch `main`, a git identity, and an empty workspace. */
export const gitConformance: ReadonlyArray<GitCase> = [...objectCases, ...checkoutCases];
