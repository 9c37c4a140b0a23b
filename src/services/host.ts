import * as Context from 'effect/Context';
import type * as Effect from 'effect/Effect';
import type { AssayError } from '../core/errors.ts';

export interface HostService {
  /** Node's version, without the `v`. */
  readonly node: string;
  /** As Node names them, such as `linux` and `x64`. */
  readonly platform: string;
  readonly arch: string;
  /** `ASSAY_HOME`, absolute. */
  readonly home: string;
  /** Whether users other than its owner may enter or read `home`. */
  readonly homeIsShared: Effect.Effect<boolean, AssayError>;
  /** Each gives a version, or fails with the reason why it cannot be used. */
  readonly git: Effect.Effect<string, AssayError>;
  readonly sqlite: Effect.Effect<string, AssayError>;
}

/** The machine that Assay runs on. */
export class Host extends Context.Tag('assay/Host')<Host, HostService>() {}
