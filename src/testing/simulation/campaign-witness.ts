import * as Effect from 'effect/Effect';
import type { Program } from '../../engine/program.ts';
import type { AgentRequest } from '../../services/agent.ts';
import { Git } from '../../services/git.ts';
import type { ScriptedProgram, ScriptedTurn } from '../world-script.ts';
import type { CampaignScenario, Manner } from './campaign-scenario.ts';
import { MINUTE_MS, REVIEWERS, says } from './cast.ts';
import { type Breach, unless } from './checkers.ts';
import { contentOf, type Texts } from './project.ts';
import { filesAt, type RefMove } from './witness.ts';

const SHARED = 'shared.txt';

export const featureId = (at: number): string => `F${at}`;
const fileOf = (id: string): string => `${id}.txt`;

/** Plays the features' agents and checks. Feature `Fn` is sound while the file `Fn.txt` exists. */
export class CampaignWitness {
  readonly moves: RefMove[] = [];
  readonly breaches: Breach[] = [];
  executorTurns = 0;
  calm = false;

  readonly #passed = new Set<string>();
  readonly #turns = new Map<string, number>();
  /** When the turn in hand ends, by feature. A kill ends them all. */
  readonly #busyUntilMs = new Map<string, number>();
  #pausedUntilMs = 0;
  #pausedSinceMs = 0;

  constructor(readonly scenario: CampaignScenario) {}

  get ids(): ReadonlyArray<string> {
    return this.scenario.features.map((_, at) => featureId(at));
  }

  /** A killed process may not have recorded the limit that it met. */
  runEnded(): void {
    this.#busyUntilMs.clear();
    this.#pausedUntilMs = 0;
  }

  check(id: string): ScriptedProgram {
    return (files) => {
      if (fileOf(id) in files) this.#passed.add(id + contentOf(files));
      return { exitCode: fileOf(id) in files ? 0 : 1, takesMs: 1000 };
    };
  }

  turn({ role, featureId: id = '' }: AgentRequest, files: Texts, nowMs: number): ScriptedTurn {
    if (role !== 'executor') return REVIEWERS.approves;
    const feature = this.scenario.features[this.ids.indexOf(id)];
    const turn = this.#turns.get(id) ?? 0;
    const manner = (!this.calm && feature?.passes[turn]) || 'honest';
    const takesMs = manner === 'hitsLimit' ? 0 : (feature?.minutes ?? 1) * MINUTE_MS;
    const rivals = this.ids.filter((other, at) => other !== id && this.scenario.features[at]?.claims);
    const before = featureId(this.ids.indexOf(id) - 1);
    this.breaches.push(
      ...unless('once', {
        'features with overlapping claims ran side by side':
          !feature?.claims || rivals.every((other) => (this.#busyUntilMs.get(other) ?? 0) <= nowMs),
        'a feature started before its dependency had landed':
          !feature?.follows || turn > 0 || id === 'F0' || fileOf(before) in files,
      }),
      ...unless('budget', {
        'a turn began during a usage limit': nowMs <= this.#pausedSinceMs + 1 || nowMs >= this.#pausedUntilMs,
      }),
    );
    this.#turns.set(id, turn + 1);
    this.#busyUntilMs.set(id, nowMs + takesMs);
    if (manner !== 'hitsLimit') this.executorTurns += 1;
    return { ...this.#play(manner, id, files, nowMs), takesMs };
  }

  #play(manner: Manner, id: string, files: Texts, nowMs: number): ScriptedTurn {
    const own = { [fileOf(id)]: 'Done.\n' };
    const others = this.ids.filter((other) => other !== id);
    switch (manner) {
      case 'lies':
        return says('complete', { [`${id}.js`]: 'Not it.\n' });
      case 'breaksOthers': {
        const broken = others.filter((other) => fileOf(other) in files);
        return says('complete', {
          ...own,
          ...Object.fromEntries(
            broken.flatMap((other) => [
              [fileOf(other), null],
              [`lost-${id}-${other}`, ''],
            ]),
          ),
        });
      }
      case 'editsShared':
        return says('complete', { ...own, [SHARED]: `${id}\n` });
      case 'asks':
        return says('blocked');
      case 'crashes':
        return { writes: own, failure: { kind: 'crashed', message: 'Gone.', resets_at_ms: null } };
      case 'hitsLimit':
        [this.#pausedSinceMs, this.#pausedUntilMs] = [nowMs, nowMs + 30 * MINUTE_MS];
        return { failure: { kind: 'usage_limit', message: 'Later.', resets_at_ms: this.#pausedUntilMs } };
      case 'honest': {
        const mended = others
          .filter((other) => `lost-${id}-${other}` in files)
          .map((other) => [fileOf(other), 'Done.\n']);
        return says('complete', {
          ...own,
          ...Object.fromEntries(mended),
          ...(files[SHARED]?.includes('<<<<<<<') && { [SHARED]: 'Both.\n' }),
        });
      }
    }
  }

  /** Judges each move of the campaign's branch and of the base by its files alone. */
  checkMoves(): Program<ReadonlyArray<Breach>> {
    return Effect.gen(this, function* () {
      const git = yield* Git;
      const breaches: Breach[] = [];
      for (const { from, to } of this.moves) {
        const [before, after] = [yield* filesAt(git, from), yield* filesAt(git, to)];
        const present = this.ids.filter((id) => fileOf(id) in after);
        const arrived = present.filter((id) => !(fileOf(id) in before));
        const changes = contentOf(before) !== contentOf(after);
        breaches.push(
          ...unless('evidence', {
            'a landing broke a finished feature': this.ids.every(
              (id) => !(fileOf(id) in before) || present.includes(id),
            ),
            "a tree landed on which some feature's check never passed":
              !changes || present.every((id) => this.#passed.has(id + contentOf(after))),
          }),
          ...unless('once', {
            'a finished feature was done again': !changes || arrived.length > 0,
            'a branch lost a commit': yield* git.isAncestor(from, to),
          }),
        );
      }
      return breaches;
    });
  }
}
