import { expect, it } from 'vitest';
import { confined, HOME, PRIVATE } from './machine.ts';

it.each([
  [{}, '-modcacherw'],
  [{ env: { GOFLAGS: '-tags=e2e' } }, '-tags=e2e -modcacherw'],
  [{ files: { [`${HOME}/.config/go/env`]: 'GOFLAGS=-buildvcs=false\n' } }, '-buildvcs=false -modcacherw'],
])("leaves Go's store removable, and keeps the flags of %j", (machine, flags) => {
  expect(confined(machine).policy.env.GOFLAGS).toBe(flags);
});

it("has Maven look in the private home for its settings, whatever the user's options say", () => {
  const { policy } = confined({ env: { MAVEN_OPTS: '-Duser.home=/srv/ci' } });
  expect(policy.env.MAVEN_OPTS.match(/-Duser\.home=\S+/g).at(-1)).toBe(`-Duser.home=${PRIVATE}/home`);
});
