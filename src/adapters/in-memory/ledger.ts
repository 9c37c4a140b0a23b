import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { Ledger } from '../../services/ledger.ts';
import { checkStreamName, headMoved, textOfLines } from '../filesystem/ledger-rules.ts';

interface Stored {
  readonly lines: string[];
  readonly torn: string;
  readonly stamp: string;
}

const textOf = ({ lines, torn }: Stored): string => [...lines, torn].join('\n');

export const inMemoryLedger: Layer.Layer<Ledger> = Layer.sync(Ledger, () => {
  const streams = new Map<string, Stored>();
  let writes = 0;
  const locate = (stream: string): string => `memory:${stream}/events.jsonl`;
  const find = (stream: string): Stored => streams.get(stream) ?? { lines: [], torn: '', stamp: '' };

  const store = (stream: string, lines: string[], torn: string, displaced: string): { setAside: string | null } => {
    writes += 1;
    if (lines.length > 0 || torn) streams.set(stream, { lines, torn, stamp: String(writes) });
    else streams.delete(stream);
    return { setAside: displaced ? `memory:${stream}/events.set-aside-${writes}` : null };
  };

  return Ledger.of({
    locate,
    list: (kind) =>
      Effect.map(checkStreamName(kind), () =>
        [...streams.keys()]
          .filter((stream) => stream.slice(0, stream.lastIndexOf('/') + 1) === `${kind}/`)
          .sort()
          .map((stream) => ({ stream, stamp: find(stream).stamp })),
      ),
    read: (stream) => Effect.map(checkStreamName(stream), () => textOf(find(stream))),
    append: (stream, after, added) =>
      Effect.flatMap(Effect.zip(textOfLines(added), checkStreamName(stream)), () => {
        const { lines, torn } = find(stream);
        if ((lines.at(-1) ?? null) !== after) return Effect.fail(headMoved(locate(stream)));
        for (const line of added) lines.push(line);
        return Effect.succeed(store(stream, lines, '', torn));
      }),
    replace: (stream, text) =>
      Effect.map(checkStreamName(stream), () => {
        const lines = text.split('\n');
        const torn = lines.pop() ?? '';
        return store(stream, lines, torn, textOf(find(stream)));
      }),
  });
});
