import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import * as Scope from 'effect/Scope';
import { serveDashboard } from '../../../src/features/dashboard/operations/server.ts';

/** What axe finds against WCAG 2.2 AA and its own best practices. */
export async function barriersOn(page) {
  await page.evaluate(fs.readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'));
  const { violations } = await page.evaluate('axe.run()');
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 160)}`));
}

/** The dashboard of an in-memory world, or of anything else that can `run` a program. */
export async function served({ run }) {
  const scope = Effect.runSync(Scope.make());
  const { url, port } = await run(Scope.extend(serveDashboard(0), scope));
  return { url, port, close: () => Effect.runPromise(Scope.close(scope, Exit.void)) };
}
