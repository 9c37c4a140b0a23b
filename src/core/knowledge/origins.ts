// What a ledger has learned from. They are stored, and keep anything from being counted twice.

export const turnOrigin = (id: string): string => `turn:${id}`;

export const workOrigin = (project: string, id: string): string => `work:${project}:${id}`;
