import { digest } from './sha256.ts';

export { digest };

/** A name for a value made of arrays, plain objects and primitives. */
export const fingerprint = (value: unknown): string => digest(JSON.stringify(value));
