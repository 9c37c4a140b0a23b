import { isWithin, joinPath } from '../tree.ts';

export type Shelf = 'active' | 'completed';

export const SHELVES: ReadonlyArray<Shelf> = ['active', 'completed'];

export const LEDGER_COPY = 'events.jsonl';

export const EVIDENCE_FOLDER = 'review-evidence';

/** Paths here are relative to the top of the repository. `directory` is the project's folder in it. */
export const dossierFolder = (directory: string, shelf: Shelf): string => joinPath(directory, 'docs/exec-plans', shelf);

export const dossierPath = (directory: string, id: string, shelf: Shelf = 'active'): string =>
  joinPath(dossierFolder(directory, shelf), id);

/** The ID of the work whose dossier has a file. One that lies directly on a shelf is the project's own. */
export function dossierOwner(directory: string, path: string): string | null {
  const shelf = SHELVES.map((each) => `${dossierFolder(directory, each)}/`).find((each) => path.startsWith(each));
  const end = shelf ? path.indexOf('/', shelf.length) : -1;
  return shelf && end >= 0 ? path.slice(shelf.length, end) : null;
}

export const inAnyDossier = (directory: string, path: string): boolean => dossierOwner(directory, path) !== null;

export const inDossier = (directory: string, id: string, path: string): boolean =>
  SHELVES.some((shelf) => isWithin(path, dossierPath(directory, id, shelf)));

/** Each place at which a work's dossier, or the file of that name in it, may lie. */
export const dossierPaths = (directory: string, id: string, name = ''): ReadonlyArray<string> =>
  SHELVES.map((shelf) => joinPath(dossierPath(directory, id, shelf), name));
