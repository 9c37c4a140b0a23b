import { type Issue, issue } from '../../core/issue.ts';
import { plural } from '../../core/text.ts';
import type { DoctorFinding } from '../../engine/operations/doctor/doctor.ts';
import type { Reply } from '../frame/command.ts';
import type { TerminalService } from '../frame/terminal.ts';
import { columns, paragraphs } from './table.ts';

const STYLES = { fatal: 'red', warn: 'yellow', info: 'dim' } as const;

export const findingsTable = (findings: ReadonlyArray<DoctorFinding>, paint: TerminalService['paint']): string =>
  columns(
    findings.flatMap(({ level, check, message, hint }) => [
      [paint(STYLES[level], level), check, message.replace(/\s*\n\s*/g, ' ')],
      ...(hint ? [['', '', `${paint('cyan', 'fix')}: ${hint}`]] : []),
    ]),
  );

/** Only what is fatal fails the command. The table has every fix already, so none is printed again. */
export function verdictOn(findings: ReadonlyArray<DoctorFinding>, { data, text }: Reply): Reply {
  const issues = findings.flatMap(
    (each): ReadonlyArray<Issue> => (each.level === 'fatal' ? [issue(each.code, each.message, each.hint)] : []),
  );
  const warned = findings.filter(({ level }) => level === 'warn').length;
  const total = `${plural(issues.length, 'fatal problem')}, ${plural(warned, 'warning')}.`;
  return { data, text: paragraphs(text, total), issues, digest: [] };
}
