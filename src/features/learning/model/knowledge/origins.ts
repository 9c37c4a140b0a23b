// What a ledger has learned from. They are stored, and keep anything from being counted twice.

export const turnOrigin = (id: string): string => `turn:${id}`;

export const workOrigin = (project: string, id: string): string => `work:${project}:${id}`;

/** The same rating from the same origin counts once. The opposite one still counts, since it may be a correction. */
export const ratingKey = (id: string, outcome: string, origin: string): string => `${id} ${outcome} ${origin}`;
