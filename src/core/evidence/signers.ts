import * as Either from 'effect/Either';
import type { Parsed, Source } from '../documents/source.ts';
import { issue } from '../issue.ts';

const KEY = /(?:^|\s)(?:ssh|ecdsa|sk|rsa)-\S+\s+AAAA[A-Za-z0-9+/]{40,}={0,2}(?:\s|$)/;

const FORMAT = 'Give each line a name and a public key, such as `ada@example.com ssh-ed25519 AAAA...`.';

/** The text of an `allowed_signers` file. ssh-keygen passes over a line that it cannot read, as if its key were unknown. */
export function parseSigners({ file, text }: Source): Parsed<string> {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim());
  const isEntry = (line: string): boolean => line !== '' && !line.startsWith('#');
  const bad = lines.findIndex((line) => isEntry(line) && !KEY.exec(line)?.index);
  if (bad >= 0)
    return Either.left([issue('invalid_input', `${file}: line ${bad + 1} is not an allowed signer.`, FORMAT)]);
  if (!lines.some(isEntry)) return Either.left([issue('invalid_input', `${file} lists no signer.`, FORMAT)]);
  return Either.right(`${lines.join('\n')}\n`);
}
