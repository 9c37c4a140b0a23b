import type { ProgramRun } from '../../../../core/shell/invocation.ts';
import { commonName } from '../../../../core/shell/launchers.ts';
import { isAmong } from '../../../../core/shell/options.ts';
import { type Denial, shown } from './rule.ts';

/** Programs, and the arguments with which they drop or empty a database. Each word has a space on either side. */
const COMMANDS: ReadonlyArray<readonly [programs: string, wipes: RegExp]> = [
  ['prisma', / migrate (?:\S+ )*?(?<!(?:-n|--name) )reset | --(?:force-reset|accept-data-loss) /],
  ['drizzle-kit', / push(?::\w+)? (?:\S+ )*?--force /],
  ['sequelize sequelize-cli', / db:(?:drop|migrate:undo:all) /],
  ['typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm', / (?:schema:(?:drop|fresh)|migration:fresh) /],
  ['knex', / migrate:rollback (?:\S+ )*?--all /],
  ['artisan ace', / (?:migrat(?:e|ion):(?:fresh|refresh|reset)|db:wipe) /],
  ['console symfony', / d(?:octrine)?:(?:d(?:atabase)?|s(?:chema)?):d(?:rop)? (?:\S+ )*?(?:--force|-f) /],
  ['rails rake', /(?<! -[TD]) db:(?:drop|reset|purge|truncate_all|migrate:reset|schema:load|seed:replant)(?::\w+)? /],
  ['manage.py django-admin django', /^ (?:flush|reset_db|reset_schema|migrate (?:\S+ )+?zero) /],
  ['alembic flask', / downgrade base /],
  ['mix', / ecto\.(?:drop|reset|rollback (?:\S+ )*?--all),? /],
  ['dotnet dotnet-ef', / database (?:drop|update 0) /],
  ['diesel sqlx', / (?:database|db) (?:drop|reset) /],
  ['cargo', /^ (?:sqlx|loco) (?:database|db) (?:drop|reset) /],
  ['flyway', / clean /],
  ['liquibase', / drop-?all /i],
  ['mvn gradle', /[ :](?:flyway:?clean|liquibase:dropAll) /i],
  ['dbmate migrate', /(?<! create| new) drop (?:-f )?$/],
  ['goose', /(?<! create) reset $/],
  ['atlas', / schema clean /],
  ['supabase', / db reset /],
  ['heroku', / pg:reset /],
  ['turso', / db destroy /],
  ['wrangler', / d1 delete /],
  ['wp', / db (?:drop|reset|clean) /],
  ['dropdb', /\S/],
  ['pg_restore', /^(?=.* (?:-d|--dbname)).* (?:-c|--clean) /],
  ['mongorestore', / --drop /],
  ['mysqladmin mariadb-admin', / drop /],
  ['redis-cli valkey-cli', /(?<! (?:get|set|del|help|docs|info)) flush(?:all|db) /i],
  // A database in a container lives in a volume.
  ['docker podman', / volume (?:rm|remove|prune) | system prune (?:\S+ )*?--volumes /],
  ['docker podman docker-compose podman-compose', /^(?: (?!(?:run|exec) )\S+)*? down (?:\S+ )*?(?:-v|--volumes) /],
];

/** A package script that says so by its name. */
const SCRIPT = /^db:(?:drop|reset|wipe)$/;

const ONLY_TELLS = /^ help | (?:--help|--version|-\?|--tasks|--dry-run|--pretend|--dump-sql|--sql) | -h $/;

const SQL_CLIENTS =
  'psql pgcli mysql mariadb mycli sqlite3 duckdb sqlcmd cqlsh clickhouse-client cockroach turso wrangler';

/** The commands by which a framework passes SQL on. */
const PASSES_SQL = /^(?:prisma db execute|typeorm query|manage\.py dbshell|rails db(?:console)?|wp db query) /;

const SQL_TEXT_OR_COMMENT = /'[^']*'|(?<=^|\s)-- .*|\/\*[^*]*\*\//g;
const WIPING_SQL =
  /^(?:drop (?:database|schema|table|keyspace|owned) |truncate [^(]|delete from [^ ]+(?: where (?:true|1|1 ?= ?1))?$)/i;

const WIPING_MONGO = /\.(?:dropDatabase\(|drop\(|(?:deleteMany|remove)\( ?(?:\{ ?\})? ?\))/;

/** Each argument may be the statements, alone or joined to its option. */
function wipesBySql({ words, input }: ProgramRun): boolean {
  if (words.includes(':memory:')) return false;
  return [...words.map((word) => word.replace(/^(?:--[\w-]+=|-[ceQq])/, '')), input ?? '']
    .flatMap((text) => text.replace(SQL_TEXT_OR_COMMENT, ' ').split(/;|^[\\.].*/m))
    .some((statement) => WIPING_SQL.test(statement.trim().replace(/\s+/g, ' ')));
}

/** No real command line has more, and the patterns need not be fast on one that does. */
const MOST_WORDS = 100;

function wipes(run: ProgramRun): boolean {
  const name = commonName(run.program);
  // A word with spaces in it is a message or a statement, and no subcommand.
  const line = ` ${run.words
    .slice(0, MOST_WORDS)
    .map((word) => `${word.replace(/\s/g, '_')} `)
    .join('')}`;
  const sent = `${run.words.join(' ')}\n${run.input ?? ''}`;
  const isWiping =
    COMMANDS.some(([programs, wiping]) => isAmong(programs, name) && wiping.test(line)) ||
    (name.startsWith('db:') && SCRIPT.test(name)) ||
    ((isAmong(SQL_CLIENTS, name) || PASSES_SQL.test(name + line)) && wipesBySql(run)) ||
    (isAmong('mongo mongosh', name) && WIPING_MONGO.test(sent)) ||
    (isAmong('redis-cli valkey-cli', name) && /^[ \t]*flush(?:all|db)\b/im.test(run.input ?? ''));
  return isWiping && !ONLY_TELLS.test(line);
}

export const databaseDenial = (run: ProgramRun): Denial | false =>
  wipes(run) && {
    rule: 'wipe_database',
    reason: `This use of ${shown(run.program)} drops or empties a database or a table, and git has no copy of the data.`,
    instead: 'Change it with a migration that keeps the data, or create a new database for your own trials.',
  };
