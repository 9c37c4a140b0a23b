import { dossierPath } from '../dossier/paths.ts';
import type { WorkSpec } from '../spec/work-spec.ts';
import { joinPath } from '../tree.ts';

/** All that sets the front doors apart. The rules of a run and the gate are the same behind each. */
interface Preset {
  readonly brief: string;
  readonly contract: string;
  readonly journal: string;
  /** The file that shows what the executor would be told next. */
  readonly instructions: string | null;
  /** Its files are committed as a dossier, and Assay may merge it. Otherwise they lie in an ignored run folder. */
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

/** Relative to the project root, as is the next. */
export const RUN_FOLDERS = 'target/codex-watchdog';

export const runFolder = (id: string): string => joinPath(RUN_FOLDERS, 'runs', id);

/** Where an open work's files are, relative to the project root. */
export const folderOf = ({ id, spec }: { readonly id: string; readonly spec: WorkSpec }): string =>
  presetOf(spec).lands ? dossierPath('', id) : runFolder(id);
