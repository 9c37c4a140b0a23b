import * as Cause from 'effect/Cause';
import * as Exit from 'effect/Exit';

/** The value, or else throws the error itself, where Effect would throw a wrapper around it. */
export const settle = <A, E>(exit: Exit.Exit<A, E>): A =>
  Exit.getOrElse(exit, (cause) => {
    throw Cause.squash(cause);
  });
