import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { secretsTyped } from '../../src/core/redact/known.ts';
import { maskKnown, redact, secretsAmong, secretsIn } from '../../src/core/redact.ts';

const WORDY = 'swordfish-42';
const RANDOM = 'kT9wQz4LbN7xRc2V';
const base64 = (text) => Buffer.from(text).toString('base64');

describe('a variable', () => {
  it.each(
    'NPM_TOKEN STRIPE_KEY PGPASSWORD SECRET_KEY_BASE MYSQL_PWD npm_config__authToken DB_PW DB_PASS_PROD PASSWORD_ADMIN DBPASS SSHPASS ROOTPW SECRETKEY DB_PASS_RO'.split(
      ' ',
    ),
  )('%s holds a secret', (name) => expect(secretsAmong({ [name]: WORDY })).toEqual([WORDY]));

  it.each(
    'PWD PATH SSH_AUTH_SOCK GIT_AUTHOR_NAME GIT_CONFIG_KEY_0 MAX_TOKENS TOKEN_FILE CACHE_KEY GIT_ASKPASS'.split(' '),
  )('%s holds none', (name) => expect(secretsAmong({ [name]: WORDY })).toEqual([]));

  it.each('AZURE_STORAGE_KEY JWT API_TOKENS KEY_STRIPE STRIPE_SK AUTH_HEADER SESSION_COOKIE'.split(' '))(
    '%s holds one only if its value is random',
    (name) => {
      const found = [RANDOM, 'access_token', `/tmp/${RANDOM}`].flatMap((value) => secretsAmong({ [name]: value }));
      expect(found).toEqual([RANDOM]);
    },
  );

  it.each([
    ['API_TOKEN', `Bearer ${WORDY}`, WORDY],
    ['BASIC_AUTH', `admin:${WORDY}`, WORDY],
    ['API_KEYS', `${RANDOM},other`, RANDOM],
    ['DB_PASSWORD', base64(WORDY), WORDY],
    ['DB', `app:${WORDY}@tcp(db:3306)/app`, WORDY],
    ['APP_CONFIG', `{"db":{"password":"${WORDY}"}}`, WORDY],
    ['OTLP_HEADERS', `Authorization=Bearer ${RANDOM}`, RANDOM],
    ['BACKUPS', `https://files.example.com/c?v=1&sig=${RANDOM}`, RANDOM],
    ['CHAT', `https://api.example.com/bot1234:${RANDOM}/send`, RANDOM],
    ['DATABASE_URL', `postgres://app:${WORDY}@db.example.com/app`, WORDY],
    ['REDIS_URL', 'redis://:p%40ss%2Fword9@localhost:6379', 'p@ss/word9'],
    ['ALERTS', `https://chat.example.com/hooks/${RANDOM}`, RANDOM],
    ['DEPLOY_HOOK_URL', 'https://ci.example.com/go/live', 'https://ci.example.com/go/live'],
    ['ConnectionStrings__Main', `Server=db;Password=${WORDY};User Id=app`, WORDY],
    ['CLOUD_CREDENTIALS', `{"type":"service_account","password":"${WORDY}"}`, WORDY],
  ])('%s holds one within', (name, value, secret) => expect(secretsAmong({ [name]: value })).toContain(secret));

  it('holds none if its value is ordinary', () => {
    const env = { PGPASSWORD: 'postgres', D_KEY: 'true', GITHUB_SHA: RANDOM, URL: 'amqp://guest:guest@localhost/' };
    expect(secretsAmong(env)).toEqual([]);
  });
});

describe('a private file', () => {
  it.each(
    Object.entries({
      dotenv: `DB_PW=${WORDY}\r\nPORT=3000\r\n`,
      'dotenv with a comment': `export DB_PASS=${WORDY} # staging\n`,
      'a line that is commented out': `# OLD_TOKEN='${WORDY}'\n`,
      JSON: `{"user":"app","clientSecret":"${WORDY}","port":1}`,
      YAML: `db:\n  password: ${WORDY}\n  host: db\n`,
      'a YAML block': `token: |\n  ${WORDY}\nhost: db\n`,
      'YAML in one line': `db: { password: ${WORDY}, host: db }\n`,
      TOML: `[db]\napi-key = """${WORDY}"""\n`,
      INI: `[default]\naws_secret_access_key = ${WORDY}\n`,
      npmrc: `//registry.example.com/:_authToken=${WORDY}\n`,
      netrc: `machine example.com\n  password ${WORDY}\n  login me\n`,
      pgpass: `db:5432:*:app:${WORDY}\n`,
      XML: `<server><password>${WORDY}</password></server>`,
      'XML attributes': `<add key="Db:Password" value="${WORDY}"/>`,
      PHP: `define( 'DB_PASSWORD', '${WORDY}' );`,
      'a URL': `DATABASE_URL="mysql://app:${WORDY}@localhost/app"\n`,
      'a key alone': `${WORDY}\n`,
    }),
  )('gives up its secret as %s', (_, text) => expect(secretsIn(text)).toContain(WORDY));

  it.each([RANDOM, 'Tr0ub4dor&3', '3f2c9a1e-77b0-4c55-9d21-0a6be41c8f13'])(
    'has %s as a secret under any name',
    (value) => expect(secretsIn(`VENDOR=${value}\n`)).toContain(value),
  );

  it('has each line of a key as a secret, also within JSON, and not its armour', () => {
    const lines = [base64(RANDOM.repeat(3)), base64(`x${RANDOM.repeat(2)}`)];
    const key = `-----BEGIN PRIVATE KEY-----\n${lines.join('\n')}\n-----END PRIVATE KEY-----\n`;
    for (const text of [key, JSON.stringify({ private_key: key })]) {
      const shown = maskKnown(`${lines[1]} ${lines[0]} -----BEGIN PRIVATE KEY-----`, secretsIn(text));
      expect(shown.replaceAll('=', '')).toBe('[redacted] [redacted] -----BEGIN PRIVATE KEY-----');
    }
  });

  it('has no secret among ordinary settings', () => {
    const text = `HOST=localhost NODE_ENV=development DEBUG=true PORT=3000 POSTGRES_PASSWORD=postgres JWT_SECRET=changeme
      DATABASE_URL=postgres://postgres:postgres@localhost:5432/app_development MODEL=claude-3-5-sonnet-20241022
      REGION=ap-southeast-1 AUTH_PROVIDER=google TOKEN_TTL=86400000 TOKEN_URL=https://login.example.com/oauth2/token
      API_KEY=your-api-key-here KEY_PATH=./certs/dev.pem DB_PASS=\${OTHER_PASS} WEBHOOK_URL=http://localhost:3000/hook
      SORT_KEY=created_at IMAGE=postgres:16-alpine VERSION=1.4.dev2+g1a2b3c4d SINCE=2024-01-15T10:30:00Z SECRET=
      SESSION_COOKIE=session TOKEN_KEY=access_token TOKEN_ENCODING=cl100k_base WEBHOOK_FORMAT=discord MAX_TOKEN=128000
      PASSWORD_HASHER=argon2 JWT_SECRET=dev-secret API_KEY=test-key DB_PASS=password123
      HANDLER=getUserByIdOrName password=os.environ["X"] TZ=America/Los_Angeles BUCKET=my-app-uploads-2024`;
    expect(secretsIn(text.split(/\s+/).join('\n'))).toEqual([]);
    expect(['use flake\n', 'PORT=3000\n', '20.11.1\n', ''].flatMap(secretsIn)).toEqual([]);
  });
});

it('finds in a typed command only a random value that it gives as a secret', () => {
  const giving = [`API_TOKEN=${RANDOM} npm test`, `t --password='${RANDOM}'`, `DB=mysql://a:${RANDOM}@db/a make`];
  expect(giving.map(secretsTyped)).toEqual(giving.map(() => [RANDOM]));
  const honest = `SEED=${RANDOM} JWT_SECRET=only-for-tests API_KEY=$KEY_2FA_V2X9 DB=postgres://app:app_test@db/a make`;
  expect(secretsTyped(honest)).toEqual([]);
});

describe('a known value', () => {
  it('is masked in each spelling, also inside another, and line by line', () => {
    const env = { A_KEY: WORDY, B_KEY: `${WORDY}/"more"`, C_KEY: 'first line\nsecond line' };
    const hex = Buffer.from(WORDY).toString('hex');
    const text = [env.B_KEY, JSON.stringify(env.B_KEY), encodeURIComponent(env.B_KEY), 'second line', hex].join(' ');
    expect(redact(text, secretsAmong(env))).toBe('[redacted] "[redacted]" [redacted] [redacted] [redacted]');
  });

  it('cannot be decoded from base64, wherever it stands in it and however that is wrapped', () => {
    const around = fc.stringMatching(/^[ -~]{0,90}$/);
    const property = fc.property(around, around, fc.constantFrom('base64', 'base64url'), (before, after, kind) => {
      const wrapped = Buffer.from(`${before}${RANDOM}~?>${after}`).toString(kind).replace(/.{76}/g, '$&\n');
      const left = maskKnown(wrapped, [`${RANDOM}~?>`]).split('[redacted]');
      expect(left).toHaveLength(2);
      expect(left.join('').replaceAll('\n', '').length).toBeLessThan(((before.length + after.length) * 4) / 3 + 6);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('is found in UTF-16', () => {
    expect(maskKnown(Buffer.from(WORDY, 'utf16le').toString(), [WORDY])).toBe('[redacted]\0');
  });

  it('is masked only where it stands alone, if it is a word or a number', () => {
    const text = 'dragon dragonfly a\\ndragon 482913 14829130';
    expect(maskKnown(text, ['dragon', '482913'])).toBe('[redacted] dragonfly a\\n[redacted] [redacted] 14829130');
  });
});
