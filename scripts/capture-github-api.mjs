// Usage: node scripts/capture-github-api.mjs FOLDER
// Cuts the operations that Assay calls out of GitHub's OpenAPI description, for the fake that the tests run against.
// FOLDER is the package `@octokit/openapi`, unpacked. At over 400 MB it is no dependency.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const OPERATIONS = [
  ...['actions/download-job-logs-for-workflow-run', 'actions/list-jobs-for-workflow-run'],
  ...['actions/list-workflow-runs-for-repo', 'checks/list-for-ref', 'meta/get', 'users/get-authenticated'],
  ...['issues/create-comment', 'issues/get', 'issues/list-comments', 'issues/list-events', 'issues/list-for-repo'],
  ...['pulls/create', 'pulls/create-reply-for-review-comment', 'pulls/get', 'pulls/list', 'pulls/update'],
  ...['pulls/list-review-comments', 'pulls/list-reviews', 'repos/create-commit-status', 'repos/get'],
  ...['repos/get-collaborator-permission-level', 'repos/list-commit-statuses-for-ref'],
];
const PROSE = /^(?:description|summary|title|examples?|externalDocs|tags|x-.*)$/;

const read = (name) => readFileSync(join(process.argv[2], name), 'utf8');
const whole = JSON.parse(read('generated/api.github.com.json'));
const components = {};

/** Drops the prose, and copies each component that is referred to. Under `properties`, any key is a name. */
function cut(node, key) {
  if (Array.isArray(node)) return node.map((each) => cut(each));
  if (node === null || typeof node !== 'object') return node;
  const [, , kind, name] = node.$ref?.split('/') ?? [];
  if (kind && !components[kind]?.[name]) {
    components[kind] = { ...components[kind], [name]: {} };
    Object.assign(components[kind][name], cut(whole.components[kind][name]));
  }
  const entries = Object.entries(node).filter(([each]) => key === 'properties' || !PROSE.test(each));
  return Object.fromEntries(entries.map(([each, value]) => [each, cut(value, key === 'properties' ? '' : each)]));
}

const paths = {};
for (const [path, methods] of Object.entries(whole.paths)) {
  for (const [method, operation] of Object.entries(methods)) {
    if (OPERATIONS.includes(operation.operationId)) paths[path] = { ...paths[path], [method]: cut(operation) };
  }
}

const folder = join(import.meta.dirname, '../test/captures/github-api');
const info = { title: `Part of "${whole.info.title}", from @octokit/openapi`, version: whole.info.version };
mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, 'openapi.json'), `${JSON.stringify({ openapi: whole.openapi, info, paths, components })}\n`);
writeFileSync(join(folder, 'LICENSE'), read('LICENSE'));
