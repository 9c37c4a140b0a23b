import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { isSameName } from '../model/forge.ts';
import type { Answer } from '../operations/services.ts';
import { Account, Maybe, type Repository } from './answers.ts';
import type { GiteaApi } from './gitea-api.ts';
import { isOk, type Reply } from './http.ts';

const WRITING = ['write', 'admin', 'owner'];

const Permission = Schema.Struct({ permission: Schema.String });
const Team = Schema.Struct({
  id: Schema.Number,
  ...Permission.fields,
  units_map: Maybe(Schema.Record({ key: Schema.String, value: Schema.String })),
});

const writesCode = ({ permission, units_map }: typeof Team.Type): boolean =>
  ['admin', 'owner'].includes(permission) ||
  WRITING.includes(units_map?.['repo.code'] ?? (units_map ? '' : permission));

/**
 * Gitea tells an account's permission only to the repository's admins. Anyone may list its assignees: the writers and,
 * in an organization, the members of most teams. Such a member counts only if it can be shown that they write.
 */
export const mayWriteTo = (
  { get, decode, refused }: GiteaApi,
  { full_name, owner }: typeof Repository.Type,
  viewer: Answer<string | null>,
  login: string,
): Answer<boolean> =>
  Effect.gen(function* () {
    const [repo, name] = [`/repos/${full_name}`, encodeURIComponent(login)];
    /** A refusal is an answer. An outage is none, or a writer's comment would be passed over for good. */
    const ask = (path: string): Answer<Reply> => Effect.filterOrFail(get(path), ({ status }) => status < 500, refused);

    const stated = yield* ask(`${repo}/collaborators/${name}/permission`);
    if (isOk(stated) && WRITING.includes((yield* decode(Permission)(stated)).permission)) return true;
    const assignees = yield* Effect.flatMap(get(`${repo}/assignees`), decode(Schema.Array(Account)));
    if (!assignees.some((each) => isSameName(each.login, login))) return false;

    const listed = yield* ask(`${repo}/teams`);
    // Only an organization's repository has teams.
    if (listed.status === 405) return !isOk(stated);
    const teams = yield* decode(Schema.Array(Team))(listed);
    const others = teams.filter((team) => !writesCode(team));
    if (others.length === 0) return true;

    const membership = ({ id }: typeof Team.Type): Answer<Reply> => ask(`/teams/${id}/members/${name}`);
    if (yield* Effect.exists(teams.filter(writesCode), (team) => Effect.map(membership(team), isOk))) return true;
    if (isOk(stated)) return false;
    const role = yield* ask(`/users/${name}/orgs/${owner.login}/permissions`);
    if (isOk(role) && (yield* decode(Schema.Struct({ is_owner: Schema.Boolean }))(role)).is_owner) return true;

    // What is left is to show that no other team made them an assignee. To outsiders, nobody is a member of anything.
    const self = yield* viewer;
    if (!self || !isOk(yield* ask(`/orgs/${owner.login}/members/${self}`))) return false;
    const isAbsent = ({ status }: Reply): boolean => status === 404;
    if (isAbsent(yield* ask(`/orgs/${owner.login}/members/${name}`))) return true;
    return yield* Effect.every(others, (team) => Effect.map(membership(team), isAbsent));
  });
