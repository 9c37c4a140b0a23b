import * as Schema from 'effect/Schema';

const MOST = { nameChars: 200, textChars: 4000, items: 50 } as const;

const within = (chars: number, description: string): Schema.Schema<string> =>
  Schema.String.pipe(
    Schema.filter((text) => text.length <= chars || `Expected ${chars} characters at most`, {
      description,
      jsonSchema: { maxLength: chars },
    }),
  );

/** An ID or a label. The engine refuses one that could be taken for a path. */
export const name = (description: string): Schema.Schema<string> => within(MOST.nameChars, description);

export const text = (description: string): Schema.Schema<string> => within(MOST.textChars, description);

export const texts = (description: string): Schema.Schema<ReadonlyArray<string>> =>
  Schema.Array(text('One item.')).pipe(
    Schema.filter(({ length }) => length <= MOST.items || `Expected ${MOST.items} items at most`, {
      description,
      jsonSchema: { maxItems: MOST.items },
    }),
  );

export const count = (least: number, description: string): Schema.Schema<number> =>
  Schema.Number.pipe(
    Schema.filter(
      (value) => (Number.isInteger(value) && value >= least) || `Expected a whole number, ${least} or more`,
      {
        description,
        jsonSchema: { type: 'integer', minimum: least, description },
      },
    ),
  );

export const toggle = (description: string): Schema.Schema<boolean> => Schema.Boolean.annotations({ description });

export const WORK_ID = Schema.optional(name('By default, the work whose branch is checked out, or the only open one.'));

export const CAMPAIGN = Schema.optional(name("The campaign's name. Needed only if several are open."));
