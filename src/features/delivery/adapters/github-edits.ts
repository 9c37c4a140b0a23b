import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { Answer } from '../operations/services.ts';
import { isBefore, Maybe, Text } from './answers.ts';
import type { GitHubApi } from './github-api.ts';

// The REST API does not list the edits of a body. A bot's name may be a user's too.
const EDITS = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) {
    lastEditedAt userContentEdits(first: 100) { totalCount nodes { editedAt editor { ... on User { login } } } }
  } }
}`;

const Edit = Schema.Struct({ editedAt: Schema.String, editor: Maybe(Schema.Struct({ login: Text })) });
const Edits = Schema.Struct({
  lastEditedAt: Schema.NullOr(Schema.String),
  userContentEdits: Schema.Struct({ totalCount: Schema.Number, nodes: Schema.Array(Edit) }),
});
const EditsAnswer = Schema.Struct({ data: Schema.Struct({ repository: Schema.Struct({ issue: Edits }) }) });

/** Who has edited an issue's body since a time. `null` where GraphQL is closed to the token. */
export const editorsSince = (
  { graphql, decode, refused }: GitHubApi,
  repository: string,
  number: number,
  time: string,
): Answer<ReadonlyArray<string> | null> =>
  Effect.gen(function* () {
    const [owner, name] = repository.split('/');
    const reply = yield* graphql(EDITS, { owner, name, number });
    if (reply.status >= 500) return yield* refused(reply);
    const answer = yield* Effect.option(decode(EditsAnswer)(reply));
    if (Option.isNone(answer)) return null;
    const { lastEditedAt, userContentEdits } = answer.value.data.repository.issue;
    if (lastEditedAt === null || isBefore(lastEditedAt, time)) return [];
    const { nodes, totalCount } = userContentEdits;
    const editors = nodes.flatMap(({ editedAt, editor }) => (isBefore(editedAt, time) ? [] : (editor?.login ?? '')));
    return editors.length && nodes.length === totalCount ? editors : [''];
  });
