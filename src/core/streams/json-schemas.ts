import * as JSONSchema from 'effect/JSONSchema';
import type * as Schema from 'effect/Schema';
import { Line } from '../ledger/chain.ts';
import type { StreamKind } from '../ledger/format.ts';
import { Config } from '../spec/config.ts';
import { ANSWER_SCHEMAS } from '../work/answers.ts';
import { Manifest } from './contents.ts';

const DRAFT = 'http://json-schema.org/draft-07/schema#';

const fileText = (title: string, schema: object): string =>
  `${JSON.stringify({ $schema: DRAFT, title, ...schema }, null, 2)}\n`;

const derived = (title: string, schema: Schema.Schema.AnyNoContext): string => fileText(title, JSONSchema.make(schema));

export const eventSchemaPath = (kind: string, type: string, version: number): string =>
  `events/${kind}/${type}.v${version}.json`;

/** That of a file which a feature writes. */
export interface FileSchema {
  readonly path: string;
  readonly title: string;
  readonly schema: Schema.Schema.AnyNoContext;
}

/** The text of each file under `schemas/`, by its path there. */
export const jsonSchemas = (
  files: ReadonlyArray<FileSchema>,
  kinds: ReadonlyArray<StreamKind>,
): Readonly<Record<string, string>> =>
  Object.fromEntries([
    ['ledger-line.json', derived('One line of events.jsonl', Line)],
    ['export.json', derived('The manifest of an export', Manifest)],
    ['config.json', derived('The configuration, with its files merged and every default filled in', Config)],
    ...Object.entries(ANSWER_SCHEMAS).map(([role, schema]) => [
      `answers/${role}.json`,
      fileText(`The answer that the ${role} is asked for`, schema),
    ]),
    ...files.map(({ path, title, schema }) => [path, derived(title, schema)]),
    ...kinds.flatMap(({ name, catalogue }) =>
      Object.entries(catalogue).map(([type, { version, data }]) => [
        eventSchemaPath(name, type, version),
        derived(`The data of ${type}, version ${version}`, data),
      ]),
    ),
  ]);
