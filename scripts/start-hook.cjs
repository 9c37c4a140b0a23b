// The end of `assay-hook`. Tool calls are many and have little time, so they have a bundle that holds nothing else.
const USAGE = `Usage: assay-hook [codex|claude] [--plugin] < PAYLOAD

Codex and Claude Code run this as a hook. Install it with \`assay plugin install\` or \`assay hooks install\`.`;

function readInput() {
  try {
    return require('node:fs').readFileSync(0, 'utf8');
  } catch {
    return '';
  }
}

if (process.argv.includes('--help') || process.argv.includes('-h')) {
  console.log(USAGE);
} else {
  const input = readInput();
  // A tool's own data can hold the same words, and the other bundle answers every event.
  const events = input.match(/"hook_event_name"\s*:\s*"\w*/g) ?? [];
  const program = launch(events.every((event) => event.includes('ToolUse')) ? '.tools' : '.all');
  program.use = program.answer(input);
  // Quicker than letting Node take itself apart.
  process.exit(0);
}
