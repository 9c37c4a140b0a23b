import { absolute, UNKNOWN } from './paths.ts';

export interface Write {
  /** Absolute, and perhaps a glob. `null` if the command does not say, or a part of it is unknown. */
  readonly path: string | null;
  /** `overwrite` does not tell whether the file was there before. */
  readonly kind: 'create' | 'overwrite' | 'edit' | 'remove';
  /** The path as the command gives it. */
  readonly named: string;
  /** It takes in all that a folder holds. */
  readonly recursive?: true;
  /** A formatter, a package manager or git works out the content. */
  readonly mechanical?: true;
}

export type Manner = Pick<Write, 'recursive' | 'mechanical'>;

const DEVICE = /^\/dev\/(null|zero|tty|std(out|err)|fd\/\d+)$/;

export const writing = (
  cwd: string | null,
  kind: Write['kind'],
  paths: ReadonlyArray<string>,
  manner: Manner = {},
): ReadonlyArray<Write> =>
  paths
    .filter((named) => named && !DEVICE.test(named))
    .map((named) => ({ path: absolute(cwd, named), kind, named, ...manner }));

/** For a command that changes files in its folder without naming them. */
export const UNNAMED: ReadonlyArray<string> = [`./${UNKNOWN}`];
