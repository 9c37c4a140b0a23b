// The core hashes in JavaScript, so that it runs in a browser. A bundle for Node uses OpenSSL, which is far quicker.
const NATIVE = `
import { hash } from 'node:crypto';
export const digest = (content) => hash('sha256', content);
`;

export const nativeHashing = {
  name: 'native hashing',
  setup: ({ onLoad }) => onLoad({ filter: /src\/core\/sha256\.ts$/ }, () => ({ contents: NATIVE })),
};
