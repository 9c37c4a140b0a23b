import type { Trees } from '../file-view.ts';
import type { Kind, Layout } from '../layout.ts';
import type { Call } from './shell.ts';

/** The targets and variables of a makefile or a justfile on which the checks depend. */
export interface HeldRecipes {
  readonly dialect: 'make' | 'just';
  readonly targets: Set<string>;
  readonly variables: Set<string>;
  byDefaultGoal: boolean;
}

/** What the validations lead to. Paths are relative to the top of the repository. */
export class Reach {
  /** Harness scripts, settings and expected values, and the paths at which a new file would take their place. */
  readonly files = new Map<string, Kind>();
  /** By package.json, the scripts that must stay as at base, also where that is absent. */
  readonly scripts = new Map<string, Set<string>>();
  readonly recipes = new Map<string, HeldRecipes>();
  /** The names of the programs that are called. */
  readonly tools = new Set<string>();
  /** The folders in which they are called. */
  readonly folders = new Set<string>();
  /** The paths and globs in which a runner is told to find tests. */
  readonly suites = new Set<string>();
  /** New files without which a validation could not run. */
  readonly asked = new Set<string>();
  runsDocuments = false;

  hold(manifest: string, ...scripts: ReadonlyArray<string>): void {
    this.scripts.set(manifest, new Set([...(this.scripts.get(manifest) ?? []), ...scripts]));
  }
}

/** A call, and how the walk came to it. */
export interface Step extends Call {
  /** A validation's own command, or part of a script that it asks for and that the base does not have. */
  readonly asking: boolean;
  /** Written in a shell script, whose callees are more often what it tests than its harness. */
  readonly inScript: boolean;
}

/** What the reader of one tool may do. */
export interface Walk extends Trees {
  readonly reach: Reach;
  readonly layout: Layout;
  readonly script: (text: string, from: Step) => void;
  readonly call: (step: Step) => void;
  /** False if this validation has been there before. */
  readonly enter: (...place: ReadonlyArray<string>) => boolean;
  /** Notes that the validation may run the project's code. */
  readonly runsCode: () => void;
  /** Notes that a test script or an expected value decides it, even if it only reads files. */
  readonly notesTest: () => void;
}

/** The values of options, written as `--name value` or `--name=value`. */
export const optionValues = (args: ReadonlyArray<string>, names: RegExp): ReadonlyArray<string> =>
  args.flatMap((arg, index) => {
    const [name = '', ...value] = arg.split('=');
    if (!names.test(name)) return [];
    return value.length > 0 ? [value.join('=')] : args.slice(index + 1, index + 2);
  });

/** The arguments that are neither options nor the values of those in `valued`. */
export const operands = (args: ReadonlyArray<string>, valued?: RegExp): ReadonlyArray<string> =>
  args.filter((arg, index) => !arg.startsWith('-') && !valued?.test(args[index - 1] ?? ''));
