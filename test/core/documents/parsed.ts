import * as Either from 'effect/Either';

export const SEEDED = { seed: 20_240_229, numRuns: 150 };

export const valueIn = (parsed) => Either.getOrThrowWith(parsed, (issues) => new Error(JSON.stringify(issues)));

export const issuesIn = (parsed) => (Either.isLeft(parsed) ? parsed.left : []);

/** Each issue as a user reads it. */
export const reports = (parsed) => issuesIn(parsed).map(({ message, hint }) => `${message} ${hint}`);
