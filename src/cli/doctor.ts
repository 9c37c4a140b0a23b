import * as Effect from 'effect/Effect';
import { type Command, command, flag, type Reply } from '../commands/frame/command.ts';
import { Terminal, type TerminalService } from '../commands/frame/terminal.ts';
import { columns, paragraphs } from '../commands/render/table.ts';
import { type AssayError, failure } from '../core/errors.ts';
import { type Issue, issue } from '../core/issue.ts';
import { plural } from '../core/text.ts';
import type { DoctorRequest, DoctorTopic } from '../engine/diagnosis.ts';
import type { DoctorFinding } from '../engine/operations/doctor/doctor.ts';
import { diagnoseHere, diagnoseHost, diagnoseRegistered } from '../library/diagnose.ts';

const STYLES = { fatal: 'red', warn: 'yellow', info: 'dim' } as const;

const findingsTable = (findings: ReadonlyArray<DoctorFinding>, paint: TerminalService['paint']): string =>
  columns(
    findings.flatMap(({ level, check, message, hint }) => [
      [paint(STYLES[level], level), check, message.replace(/\s*\n\s*/g, ' ')],
      ...(hint ? [['', '', `${paint('cyan', 'fix')}: ${hint}`]] : []),
    ]),
  );

/** Only what is fatal fails the command. The table has every fix already, so none is printed again. */
function verdictOn(findings: ReadonlyArray<DoctorFinding>, { data, text }: Reply): Reply {
  const issues = findings.flatMap(
    (each): ReadonlyArray<Issue> => (each.level === 'fatal' ? [issue(each.code, each.message, each.hint)] : []),
  );
  const warned = findings.filter(({ level }) => level === 'warn').length;
  const total = `${plural(issues.length, 'fatal problem')}, ${plural(warned, 'warning')}.`;
  return { data, text: paragraphs(text, total), issues, digest: [] };
}

type Answer = Effect.Effect<Reply, AssayError, Terminal>;

const here = (request: DoctorRequest, root: string | undefined): Answer =>
  Effect.gen(function* () {
    const { cwd, env, paint } = yield* Terminal;
    const checks = yield* diagnoseHere({ cwd, env, root }, request);
    return verdictOn(checks, { data: { checks }, text: findingsTable(checks, paint) });
  });

const everywhere: Answer = Effect.gen(function* () {
  const { cwd, env, paint } = yield* Terminal;
  const checks = yield* diagnoseHost({ cwd, env }, {});
  const projects = yield* diagnoseRegistered({ cwd, env });
  const sections = projects.map(({ root, checks: found }) => {
    const faults = found.filter(({ level }) => level !== 'info');
    return `${paint('bold', root)}\n${findingsTable(faults, paint) || `${paint('green', 'ok')}  Nothing is wrong.`}`;
  });
  const located = projects.flatMap(({ root, checks: found }) =>
    found.map((each) => ({ ...each, message: `${root}: ${each.message}` })),
  );
  const none = !projects.length && 'No project is registered. Run `assay init --register` in each.';
  const text = paragraphs(findingsTable(checks, paint), ...sections, none);
  return verdictOn([...checks, ...located], { data: { checks, projects }, text });
});

const doctor = command({
  name: 'doctor',
  summary: 'Check the machine, the repository, the settings and the agents, and say how to fix them',
  example: 'assay doctor',
  standalone: true,
  flags: {
    all: flag.switch('Check every project that `init --register` listed'),
    modelCheck: flag.switch('Also take one small turn with each model in use'),
    privacy: flag.switch('Say instead what the hooks keep, and where'),
  },
  run: ({ all, modelCheck, privacy }, root) => {
    if (privacy && (all || modelCheck)) return failure('usage', '--privacy stands alone.', 'Run the two in turn.');
    if (privacy) return here({ topic: 'privacy' }, root);
    if (!all) return here({ modelCheck }, root);
    if (!modelCheck) return everywhere;
    return failure('usage', '--model-check is for one project.', 'Pass --project-root DIR in place of --all.');
  },
});

const onTopic = (name: string, topic: DoctorTopic, summary: string): Command<Terminal> =>
  command({ name, summary, example: `assay ${name}`, standalone: true, run: (_, root) => here({ topic }, root) });

export const DOCTORS: ReadonlyArray<Command<Terminal>> = [
  doctor,
  onTopic('doctor platform', 'platform', 'Show the system and the versions of Node, git and SQLite'),
  onTopic('doctor commands', 'commands', 'Show how Setup and validations would start, and look for their programs'),
  onTopic('doctor sandbox', 'sandbox', 'Try the sandbox, and show what a check can reach'),
  onTopic('doctor security', 'security', 'Show what is protected, confined and exposed'),
  onTopic('security doctor', 'security', 'Another name for doctor security'),
];
