import * as Context from 'effect/Context';
import type * as Effect from 'effect/Effect';
import { plain } from '../../core/text.ts';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

export type StatusLines = string | ReadonlyArray<string> | null;

/** A command's only way to the user. Whatever is shown loses every escape that `paint` did not add. */
export interface TerminalService {
  /** Writes to stdout now, and ends the line if the text does not. Under `--json` it goes to stderr instead. */
  readonly out: (text: string) => Effect.Effect<void>;
  /** The same, to stderr. */
  readonly err: (text: string) => Effect.Effect<void>;
  /** Keeps these lines below all other output, in place of the last; `null` removes them. Does nothing unless `live`. */
  readonly status: (lines: StatusLines) => Effect.Effect<void>;
  /** Styles text for stdout. `columns` and `padded` measure it without its styles. */
  readonly paint: (style: Style, text: string) => string;
  /** Styles text for stderr and the status line. */
  readonly paintErr: (style: Style, text: string) => string;
  /** Asks for yes or no. False at once unless stdin and stderr are terminals and `--json` is off. */
  readonly confirm: (question: string) => Effect.Effect<boolean>;
  /** Stdin and stdout with nothing added or removed, for a protocol whose other end is a program. */
  readonly wire: { readonly input: NodeJS.ReadableStream; readonly send: (text: string) => void };
  readonly json: boolean;
  /** Whether stderr is a terminal that can redraw a line. */
  readonly live: boolean;
  /** The terminal's width at this moment, or 80. */
  readonly columns: number;
  /** How many lines `status` can show at this moment. */
  readonly statusRows: number;
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The program and arguments that start Assay again. */
  readonly self: ReadonlyArray<string>;
}

export class Terminal extends Context.Tag('assay/Terminal')<Terminal, TerminalService>() {}

/** JSON that is as safe to show as plain text, and loses nothing: what `plain` would remove is escaped instead. */
export const plainJson = (value: object): string =>
  JSON.stringify(value, null, 2).replace(
    /[\p{Cc}\p{Bidi_Control}]/gu,
    (control) => plain(control) || `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
