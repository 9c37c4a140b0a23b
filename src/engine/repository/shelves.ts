import { dossierPath, SHELVES } from '../../core/dossier/paths.ts';
import { joinPath } from '../../core/tree.ts';

/** Each place at which a work's dossier, or the file of that name in it, may lie. */
export const onShelves = (directory: string, id: string, name = ''): ReadonlyArray<string> =>
  SHELVES.map((shelf) => joinPath(dossierPath(directory, id, shelf), name));
