const PROGRAMS =
  'npm|npx|pnpm|yarn|bunx?|deno|node|tsc|vitest|jest|python[\\d.]*|pytest|uv|poetry|tox|ruff|mypy|cargo|mvn|gradle|dotnet|bundle (?:exec|install)|rspec|rake|composer|php|phpunit|mix test|swift|ctest|cmake|bash|sh|git|grep|curl|docker|pip3?|pipenv|just(?= [\\w-]+$)|eslint|biome|prettier|flake8|golangci-lint|shellcheck|go (?:test|build|vet|run|mod|generate)|make(?! (?:sure|certain|an?|the|it)\\b)';
const COMMAND_START = new RegExp(
  String.raw`^(?:[A-Z_]+=\S* |! )*(?:(?:${PROGRAMS})(?:\s|$)|(?:true|false)$|\./\w|\[ |cd \S+ &&|[a-z][\w./-]*(?: [\w:./-]+)? --?[a-z])`,
);
const SENTENCE = /\s(?:passes|succeeds|should|must|exits|prints|shows|returns|works|is|are|the|that)\b|[a-z]\.$/;

/** Whether text that nothing marks as a command is plainly one. */
export const isCommandLike = (text: string): boolean =>
  COMMAND_START.test(text) && !SENTENCE.test(text.replace(/"[^"]*"|'[^']*'/g, '""'));
