import { RUN_FOLDERS } from '../places.ts';
import type { WorkSpec } from '../spec/work-spec.ts';
import { isWithin, joinPath, type TreeEntry } from '../tree.ts';

export type DossierState = 'active' | 'completed';

export const DOSSIER_STATES: ReadonlyArray<DossierState> = ['active', 'completed'];

export const LEDGER_COPY = 'events.jsonl';

export const EVIDENCE_FOLDER = 'review-evidence';

/** Paths here are relative to the top of the repository. `directory` is the project's folder in it. */
export const dossierFolder = (directory: string, state: DossierState): string =>
  joinPath(directory, 'docs/exec-plans', state);

export const dossierPath = (directory: string, id: string, state: DossierState = 'active'): string =>
  joinPath(dossierFolder(directory, state), id);

/** The ID of the work whose dossier has a file. One that lies directly in `active` or `completed` is the project's own. */
export function dossierOwner(directory: string, path: string): string | null {
  const folder = DOSSIER_STATES.map((each) => `${dossierFolder(directory, each)}/`).find((each) =>
    path.startsWith(each),
  );
  const end = folder ? path.indexOf('/', folder.length) : -1;
  return folder && end >= 0 ? path.slice(folder.length, end) : null;
}

export const inAnyDossier = (directory: string, path: string): boolean => dossierOwner(directory, path) !== null;

const DOCUMENT = /(?:\.(?:md|txt|log|jsonl|png|jpe?g|gif|pdf)|\/\.gitattributes)$/i;

/** What belongs in a dossier. No check or review looks there, so anything that a tool might run does not. */
export const isDocument = ({ path, mode }: TreeEntry): boolean => mode === '100644' && DOCUMENT.test(path);

export const inDossier = (directory: string, id: string, path: string): boolean =>
  DOSSIER_STATES.some((state) => isWithin(path, dossierPath(directory, id, state)));

/** Each place at which a work's dossier, or the file of that name in it, may lie. */
export const dossierPaths = (directory: string, id: string, name = ''): ReadonlyArray<string> =>
  DOSSIER_STATES.map((state) => joinPath(dossierPath(directory, id, state), name));

/** All that sets the presets apart. The rules of a run and the gate are the same for each. */
interface Preset {
  readonly brief: string;
  readonly contract: string;
  readonly journal: string;
  /** The file that shows what the executor would be told next. */
  readonly instructions: string | null;
  /** It has a dossier, and Assay may merge it. Otherwise its files lie in an ignored run folder. */
  readonly lands: boolean;
}

const WORK: Preset = {
  brief: 'Brief.md',
  contract: 'Contract.md',
  journal: 'Journal.md',
  instructions: null,
  lands: true,
};

export const PRESETS = {
  work: WORK,
  task: {
    ...WORK,
    brief: 'Prompt.md',
    contract: 'Completion.md',
    journal: 'Execution.md',
    instructions: 'Implement.md',
  },
  watchdog: { ...WORK, lands: false },
} as const satisfies Record<string, Preset>;

export const presetOf = ({ preset }: WorkSpec): Preset => PRESETS[preset ?? 'work'];

export const hasDossierRef = (spec: WorkSpec): boolean => spec.dossier === 'ref';

export const commitsDossier = (spec: WorkSpec): boolean => presetOf(spec).lands && !hasDossierRef(spec);

/** Settles where a new work's dossier lies: where the workflow says, or else where its command usually puts it. */
export const placeDossier = (spec: WorkSpec, usual: 'committed' | 'ref'): WorkSpec =>
  (spec.workflow.handoff.dossier ?? usual) === 'ref' && presetOf(spec).lands ? { ...spec, dossier: 'ref' } : spec;

export const runFolder = (id: string): string => joinPath(RUN_FOLDERS, 'runs', id);

/** Where an open work's files are, relative to the project root. */
export const workFolder = ({ id, spec }: { readonly id: string; readonly spec: WorkSpec }): string =>
  presetOf(spec).lands ? dossierPath('', id) : runFolder(id);
