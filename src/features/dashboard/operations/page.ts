import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import * as Effect from 'effect/Effect';
import Mustache from 'mustache';
import { evidenceFiles } from '../../../core/dossier/review.ts';
import { type AssayError, failure } from '../../../core/errors.ts';
import { issue } from '../../../core/issue.ts';
import { plain } from '../../../core/text.ts';
import { type Handover, workEvents } from '../../../engine/operations/work/read.ts';
import type { Program } from '../../../engine/program.ts';
import { type ApiAnswer, type ApiQuery, type ApiReply, type ApiTopic, type Opening, pathOf } from '../model/api.ts';
import { answerTo } from './answers.ts';

const TEMPLATE = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{{{policy}}}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>{{title}}</title>
<link rel="icon" href="data:,">
<style>{{{style}}}</style>
</head>
<body>
<noscript><pre>{{fallback}}</pre></noscript>
<div id="page"></div>
<script id="opening" type="application/json">{{{opening}}}</script>
<script>{{{script}}}</script>
</body>
</html>
`;

/** Tells a page of this template from a user's own. */
export const OWN_PAGE = /^<div id="page"><\/div>\n<script id="opening" type="application\/json">/m;

export interface PageContents {
  readonly title: string;
  readonly opening: Opening;
  /** What a viewer that runs no script shows. */
  readonly fallback: string;
}

const built = (name: string): Effect.Effect<string, AssayError> =>
  Effect.tryPromise({
    try: () => {
      const manifest = createRequire(import.meta.url).resolve('assay-harness/package.json');
      return readFile(join(dirname(manifest), 'dist/page', name), 'utf8');
    },
    catch: () => failure('io_failed', `Assay's ${name} cannot be read.`, 'Install Assay again, or `npm run build` it.'),
  });

const byHash = (code: string): string => `'sha256-${createHash('sha256').update(code).digest('base64')}'`;

/** The whole page as one file. Its policy lets only its own script and style run, and only a dashboard ask its server. */
export const renderDocument = ({ title, opening, fallback }: PageContents): Effect.Effect<string, AssayError> =>
  Effect.zipWith(built('page.js'), built('page.css'), (script, style) => {
    const policy = [
      "default-src 'none'",
      `script-src ${byHash(script)}`,
      `style-src ${byHash(style)}`,
      `connect-src ${opening.kind === 'dashboard' ? "'self'" : "'none'"}`,
      'img-src data:',
      "base-uri 'none'",
      "form-action 'none'",
    ].join('; ');
    // Without a `<`, no text can end the element.
    const json = JSON.stringify(opening).replaceAll('<', '\\u003c');
    const texts = { title: plain(title), fallback: plain(fallback) };
    return Mustache.render(TEMPLATE, { ...texts, policy, style, script, opening: json });
  });

type Kept = readonly [path: string, json: string];

/** The true cause may name paths of this machine. */
const LOST = issue('artifact_missing', 'This was no longer stored when the report was made.', '');

const keep = <T extends ApiTopic>(topic: T, query: ApiQuery<T>, answer?: ApiAnswer<T>): Program<Kept> =>
  Effect.match(answer ? Effect.succeed(answer) : answerTo(topic, query), {
    onSuccess: (data): ApiReply<T> => ({ ok: true, ...data }),
    onFailure: (): ApiReply<T> => ({ ok: false, issues: [LOST] }),
  }).pipe(Effect.map((outcome) => [pathOf(topic, query), JSON.stringify(outcome)]));

/** The dashboard's page for one work, as a file. It holds what the work's branch does, and no prompt or transcript. */
export const reportPage = ({ work, state, recommendation, reasons, markdown }: Handover): Program<string> =>
  Effect.gen(function* () {
    const { id, status, candidate } = work;
    const hashes = [state.spec.texts.brief, ...evidenceFiles(state).map(({ hash }) => hash)];
    const kept = yield* Effect.all([
      keep('work', { id }, { events: yield* workEvents(id), status, obstacles: reasons }),
      ...(candidate ? [keep('diff', { id, candidate: candidate.commit })] : []),
      ...hashes.map((hash) => keep('text', { id, hash })),
    ]);
    return yield* renderDocument({
      title: `${id} · Assay`,
      opening: { kind: 'report', id, recommendation, outcomes: Object.fromEntries(kept) },
      fallback: markdown,
    });
  });
