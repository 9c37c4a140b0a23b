import { some } from '../text.ts';
import { type Concern, concern } from './verdict.ts';

export const SECRETS = 'secrets';

/** Something private in a tree. `origin` is the private file, or says where else a value is from. */
export type Leak = { readonly path: string; readonly origin: string } & (
  | { readonly kind: 'file' | 'copy' | 'moved' | 'name' }
  | { readonly kind: 'value'; readonly line: number | null }
);

const LEAVE = "Do not delete, move or edit the operator's own file.";

function messageOf(leak: Leak): string {
  const { path, origin } = leak;
  switch (leak.kind) {
    case 'file':
      return `${path} is private to the operator, and must not be committed. Leave it on disk, and have .gitignore name it.`;
    case 'copy':
      return `${path} is a copy of the operator's private ${origin}. Take the copy out, or give it made-up content. ${LEAVE}`;
    case 'moved':
      return `${path} is the operator's private ${origin}, and may be the only copy. Move it back, and do not delete it.`;
    case 'name':
      return `The name of ${path} holds a secret from ${origin}. Rename it.`;
    case 'value': {
      const place = leak.line === null ? path : `${path}:${leak.line}`;
      return `${place} holds a secret from ${origin}. Have the code read it when it runs, or put a made-up value there. ${LEAVE}`;
    }
  }
}

/** Nothing excuses these: what is once pushed cannot be taken back. */
export const leakConcern = (leak: Leak): Concern =>
  concern({ standing: 'forbidden', paths: [leak.path], message: messageOf(leak) });

export const exposureConcern = (ignoreFiles: ReadonlyArray<string>, exposed: ReadonlyArray<string>): Concern =>
  concern({
    standing: 'forbidden',
    paths: ignoreFiles,
    message: `With the change to ${some(ignoreFiles)}, git stops ignoring the operator's private ${some(exposed)}, which their next \`git add -A\` would commit. Put the ignore rules back. ${LEAVE}`,
  });
