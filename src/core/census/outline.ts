const SEPARATOR = ' > ';
const PATH_CHARS = 1000;

export const within = (suites: string, title: string): string =>
  suites && title ? suites.slice(0, PATH_CHARS) + SEPARATOR + title : suites || title;

export interface Suite {
  readonly indent: number;
  readonly name: string;
  /** How many results there were when it opened, and how many of them were failures. */
  readonly tests: number;
  readonly failures: number;
}

/** The suites that are open, in output that nests them by indentation. */
export class Outline {
  private readonly open: Suite[] = [];

  /** That of the innermost open suite. */
  get indent(): number | undefined {
    return this.open.at(-1)?.indent;
  }

  /** Closes the suites that a line at this depth is not inside, and gives the one at this very depth. */
  leave(indent: number): Suite | undefined {
    let closed: Suite | undefined;
    while ((this.indent ?? -1) >= indent) closed = this.open.pop();
    return closed?.indent === indent ? closed : undefined;
  }

  enter(indent: number, title: string, tests = 0, failures = 0): void {
    this.leave(indent);
    this.open.push({ indent, name: this.nameOf(title), tests, failures });
  }

  nameOf(title: string): string {
    return within(this.open.at(-1)?.name ?? '', title);
  }
}
