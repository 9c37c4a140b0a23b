import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { respond } from '../../src/features/sessions/hook/call.ts';
import { readPayload } from '../../src/features/sessions/model/hook/payload.ts';
import { HANDLERS } from '../../src/hook/all.ts';
import { PACKAGE } from '../e2e/project.ts';

/** One agent's session in a scratch project. `send` calls the hook in this process, and `spawn` as an agent does. */
export function session(repo, { agent = 'claude', id = 's1', cwd = repo.root, env = {}, args = [] } = {}) {
  const home = join(repo.env.HOME, '.assay');
  const variables = { ...repo.env, ...env };
  const logged = [];
  let turn = 0;
  let calls = 0;
  const payloadOf = (event, fields) =>
    JSON.stringify({
      session_id: id,
      cwd,
      hook_event_name: event,
      [agent === 'claude' ? 'prompt_id' : 'turn_id']: `t${turn}`,
      ...fields,
    });
  const send = (event, fields = {}) =>
    respond(HANDLERS, readPayload(payloadOf(event, fields), args), {
      args,
      env: variables,
      cwd,
      cli: join(PACKAGE, 'dist/assay.cjs'),
      log: (line) => logged.push(line),
    });
  const tool = (tool_name, tool_input) => ({ tool_name, tool_input, tool_use_id: `call_${++calls}` });
  const denial = (...call) => send('PreToolUse', tool(...call))?.hookSpecificOutput.permissionDecisionReason ?? null;
  const files = () =>
    fs.existsSync(home)
      ? fs
          .readdirSync(home, { recursive: true })
          .map((name) => join(home, name))
          .filter((path) => fs.statSync(path).isFile())
      : [];
  return {
    home,
    logged,
    send,
    tool,
    files,
    spawn: (event, fields = {}, input = payloadOf(event, fields)) =>
      new Promise((resolve) => {
        const program = [join(PACKAGE, 'dist/assay-hook.cjs'), ...args];
        execFile(process.execPath, program, { cwd, env: variables }, (error, stdout, stderr) =>
          resolve({ exit: error?.code ?? 0, stdout, stderr }),
        ).stdin.end(input);
      }),
    start: (source = 'startup') => send('SessionStart', { source })?.hookSpecificOutput.additionalContext ?? null,
    prompt(prompt = 'Fix it') {
      turn += 1;
      return send('UserPromptSubmit', { prompt })?.hookSpecificOutput.additionalContext ?? null;
    },
    stop: (last_assistant_message = 'Done.', stop_hook_active = false) =>
      send('Stop', { last_assistant_message, stop_hook_active })?.reason ?? null,
    ran: (command, stdout = '') =>
      send('PostToolUse', { ...tool('Bash', { command }), tool_response: { stdout, stderr: '', interrupted: false } }),
    failed: (command) => send('PostToolUseFailure', { ...tool('Bash', { command }), error: 'Exit code 3\nno' }),
    edited: (file_path) => send('PostToolUse', { ...tool('Edit', { file_path }), tool_response: {} }),
    denialOf: (command) => denial('Bash', { command }),
    denialOfWrite: (file_path) => denial('Write', { file_path }),
    spooled: () =>
      files()
        .filter((path) => path.includes('/spool/'))
        .sort()
        .map((path) => JSON.parse(fs.readFileSync(path, 'utf8'))),
    stored: () =>
      files()
        .map((path) => `${path}\n${fs.readFileSync(path, 'utf8')}`)
        .join('\n'),
  };
}

/** A folder that the hook takes for a repository, made without starting git. */
export function bareProject({ onTestFinished }, files = {}) {
  const scratch = fs.mkdtempSync(join(fs.realpathSync(process.env.TMPDIR ?? '/tmp'), 'assay-hook-'));
  onTestFinished(() => fs.rmSync(scratch, { recursive: true, force: true }));
  const write = (more) => {
    for (const [path, text] of Object.entries(more)) {
      fs.mkdirSync(join(scratch, path, '..'), { recursive: true });
      fs.writeFileSync(join(scratch, path), text);
    }
  };
  write({ 'repo/.git/HEAD': 'ref: refs/heads/main\n', ...files });
  return { scratch, root: join(scratch, 'repo'), env: { HOME: join(scratch, 'home') }, write };
}
