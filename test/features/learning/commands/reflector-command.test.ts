import { execFileSync } from 'node:child_process';
import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { liveLayer } from '../../../../src/library/live.ts';
import { Home } from '../../../../src/services/home.ts';
import { say } from '../../../../src/testing/scripted-model.ts';
import { scratchHome } from '../../sessions/fixtures/trace-home.ts';
import { checks, edits, prompt, session, stops } from '../../sessions/fixtures/trace-story.ts';
import { openLab } from '../fixtures/reflector-lab.ts';
import { offer } from '../fixtures/reflector-story.ts';

it('learns from a turn through the real Codex', async () => {
  const [home, lab] = [scratchHome(), await openLab(() => [say(offer())])];
  Object.assign(home.env, lab.env, { ASSAY_HOME: home.folder });
  home.write('config.toml', lab.configure({}));
  execFileSync('git', ['init', '-q'], { cwd: home.cwd, env: home.env });
  const { project } = await Effect.runPromise(Effect.provide(Home, liveLayer({ cwd: home.cwd, env: home.env })));
  const observations = [prompt('Make sum add'), checks('failed'), edits('src/sum.js'), checks(), stops()];
  home.spool(session('s1', observations, { project }));

  expect((await home.assay('skills learn --dry-run')).stdout).toMatch(/^turn \w+: would be learned from/);
  expect((await home.assay('skills learn')).stdout).toMatch(/the model proposed skill-.*\n.*198,950 tokens left/);
  expect(await home.json('skills learn')).toMatchObject({ ok: true, lessons: [], budget: { calls: 1 } });
  expect((await home.assay('skills learn --work-id nope')).stderr).toContain('There is no work named nope.');
  expect(lab.model.requests[0].text.format.schema.required.toSorted()).toEqual(['quotes', 'revises', 'skill']);
});
