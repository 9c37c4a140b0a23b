import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { Format } from '../format.ts';
import { readPackages } from './go.ts';

const EVENT = /^\{"(?:Time|Action|ImportPath)":".*"(?:Package|Action)":"/;

const Event = Schema.Struct({ Package: Schema.optional(Schema.String), Output: Schema.optional(Schema.String) });
const decode = Schema.decodeUnknownOption(Schema.parseJson(Event));

/** `go test -json` wraps the text of `-v`, with the packages interleaved. */
export const goJson: Format = {
  piecewise: true,
  opens: (text, at) => EVENT.test(text.line(at)),
  read({ text, at: start, since }) {
    // Before Go 1.24, build failures stay outside the events.
    const outputs = new Map([['', text.slice(since, start).map((line) => `${line}\n`)]]);
    let at = start;
    for (; EVENT.test(text.line(at)) || /^(?:# |FAIL\t|\S+\.go:\d|\t)/.test(text.line(at)); at++) {
      const line = text.line(at);
      const { Package = '', Output = '' } = EVENT.test(line)
        ? Option.getOrElse(decode(line), (): typeof Event.Type => ({}))
        : { Output: `${line}\n` };
      const output = outputs.get(Package) ?? [];
      outputs.set(Package, output);
      output.push(Output);
    }
    return { end: at, reading: readPackages([...outputs.values()].flat().join('').split('\n')) };
  },
};
