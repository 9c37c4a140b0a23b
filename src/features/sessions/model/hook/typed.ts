const TAGS =
  'task-notification|subagent_notification|(?:local-command|bash)-std(?:out|err)|turn_aborted|hook_prompt|heartbeat';

/** What the client sets before anything that the user typed. */
const NOTICES = [
  // A task's result may quote the closing tag, so the last one counts.
  String.raw`<(${TAGS})[\s>][\s\S]*</\1>`,
  // A trace has cut off its end.
  String.raw`<(?:${TAGS})>\s*[\n<][\s\S]*`,
  String.raw`<system-reminder>[\s\S]*?</system-reminder>`,
  '(?:Read the output file to retrieve the result|Full transcript available at):.*',
];
const NOTICE = new RegExp(String.raw`^\s*(?:${NOTICES.join('|')})`);

/** All of such a prompt is another agent's or the client's, with what stands around the tag. */
const MESSAGE =
  /^\s*(?:<(?:(?:agent|teammate|cross-session)-message|scheduled-task)[\s>]|Another Claude session sent a message\b.*:\s*<|\[SYSTEM NOTIFICATION - NOT USER INPUT\])/;

/** What the user typed of a prompt. The agents fire the same hook for prompts of their own, and mark them only in the text. */
export function typedIn(prompt: string): string {
  let rest = prompt;
  for (let notice = NOTICE.exec(rest); notice; notice = NOTICE.exec(rest)) rest = rest.slice(notice[0].length).trim();
  return MESSAGE.test(rest) ? '' : rest;
}
