import { isWithin, joinPath } from '../tree.ts';

export type Shelf = 'active' | 'completed';

export const SHELVES: ReadonlyArray<Shelf> = ['active', 'completed'];

export const LEDGER_COPY = 'events.jsonl';

export const EVIDENCE_FOLDER = 'review-evidence';

/** Paths here are relative to the top of the repository. `directory` is the project's folder in it. */
export const shelfPath = (directory: string, shelf: Shelf): string => joinPath(directory, 'docs/exec-plans', shelf);

export const dossierPath = (directory: string, id: string, shelf: Shelf = 'active'): string =>
  joinPath(shelfPath(directory, shelf), id);

/** A file that lies directly on a shelf is the project's own, and not part of a dossier. */
export const inAnyDossier = (directory: string, path: string): boolean =>
  SHELVES.map((shelf) => `${shelfPath(directory, shelf)}/`).some(
    (shelf) => path.startsWith(shelf) && path.includes('/', shelf.length),
  );

export const inDossier = (directory: string, id: string, path: string): boolean =>
  SHELVES.some((shelf) => isWithin(path, dossierPath(directory, id, shelf)));
