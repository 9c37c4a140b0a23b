// biome-ignore-all lint/suspicious/noTemplateCurlyInString: shell and workflow references are among the samples
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { redact, redactDeep } from '../../src/core/redact.ts';

const MASK = '[redacted]';
const body = (chars, unit = 'a1B2c3D4e5') => unit.repeat(chars).slice(0, chars);
const hex = (chars) => body(chars, '0a1b2c3d4e5f');
const pem = (kind, lines = `${body(64)}\n${body(20)}==`) =>
  [`-----BEGIN ${kind}-----`, lines, `-----END ${kind}-----`].join('\n');

/** Each is put together from its parts, so that no scanner takes this file for a leak. */
const TOKENS = Object.entries({
  '1Password': ['ops_', 'eyJ', body(60)],
  age: ['AGE-SECRET', '-KEY-1', body(58, 'QPZRY9X8')],
  Anthropic: ['sk-', 'ant-api03-', body(90)],
  Atlassian: ['ATATT3', body(100), '=', body(8)],
  AWS: ['AKIA', body(16, 'Q7XZ')],
  'AWS, temporary': ['ASIA', body(16, 'Q7XZ')],
  Buildkite: ['bkua_', hex(40)],
  Databricks: ['dapi', hex(32)],
  DigitalOcean: ['dop_v1_', hex(64)],
  'Docker Hub': ['dckr_pat_', body(27)],
  Doppler: ['dp.st.', 'dev.', body(40)],
  Figma: ['figd_', body(40)],
  'Fly.io': ['fm2_', body(100)],
  GitHub: ['ghp_', body(36)],
  'GitHub app': ['ghs_', body(36)],
  'GitHub, fine-grained': ['github_pat_', body(22), '_', body(59)],
  GitLab: ['glpat-', body(20)],
  Google: ['AIza', body(35)],
  'Google client': ['GOCSPX-', body(28)],
  'Google access': ['ya29.', body(100)],
  Grafana: ['glsa_', body(32), '_', hex(8)],
  Groq: ['gsk_', body(52)],
  'Hugging Face': ['hf_', body(34)],
  Linear: ['lin_api_', body(40)],
  Netlify: ['nfp_', body(36)],
  'New Relic': ['NRAK-', body(27, 'Q7XZ')],
  Notion: ['ntn_', body(46)],
  npm: ['npm_', body(36)],
  OpenAI: ['sk-', 'proj-', body(40), '_', body(40)],
  Perplexity: ['pplx-', body(48)],
  PlanetScale: ['pscale_pw_', body(43)],
  Postman: ['PMAK-', hex(24), '-', hex(34)],
  Pulumi: ['pul-', hex(40)],
  PyPI: ['pypi-', body(80)],
  Replicate: ['r8_', body(37)],
  RubyGems: ['rubygems_', hex(48)],
  SendGrid: ['SG.', body(22), '.', body(43)],
  Sentry: ['sntrys_', body(80)],
  Shopify: ['shpat_', hex(32)],
  Slack: ['xoxb-', '1234567890-', body(24)],
  'Slack webhook': ['hooks.slack', '.com/services/', 'T01/B02/', body(24)],
  Square: ['sq0atp-', body(22)],
  Stripe: ['sk_', 'live_', body(24)],
  'Stripe webhook': ['whsec_', body(32)],
  Supabase: ['sbp_', hex(40)],
  Tailscale: ['tskey-', 'auth-', body(40)],
  Telegram: ['123456789', ':AA', body(33)],
  Terraform: [body(14), '.atlasv1.', body(67)],
  Vault: ['hvs.', body(90)],
  xAI: ['xai-', body(80)],
  JWT: ['eyJ', body(20), '.eyJ', body(40), '.', body(43)],
  JWE: ['eyJ', body(20), '..', body(16), '.', body(43), '.', body(22)],
  'RSA key': [pem('RSA PRIVATE KEY')],
  'OpenSSH key': [pem('OPENSSH PRIVATE KEY')],
  'encrypted key': [pem('EC PRIVATE KEY', `Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n${body(64)}`)],
  'PGP key': [pem('PGP PRIVATE KEY BLOCK')],
  'key in base64': [btoa(pem('PRIVATE KEY'))],
}).map(([kind, parts]) => [kind, parts.join('')]);

const WORD = 'swordfish';
const RANDOM = body(32);

/** `§` stands for the secret, which is `WORD` unless another is given. */
const PLACES = [
  ['DB_PASSWORD=§ npm start'],
  ['export API_KEY="§"', 'sword fish'],
  ["PGPASSWORD='§' psql", 'a"b;c&d'],
  ['MYSQL_PWD=§'],
  ['DB_PASSWORD=§\nPORT=80', 'p&ss;w0rd'],
  ['TOKEN=§&& make'],
  ['SMTP_PASS=§\r\nPORT=25'],
  ['GITHUB_TOKEN_2=§'],
  ['SECRET_KEY_BASE=§', hex(128)],
  ['SESSION_SECRET=§ make', body(5000)],
  ['AWS_SECRET_ACCESS_KEY=§', `/${body(20)}+${body(18)}`],
  ['PASSWORD=§', '$2b$10$abcdefgh'],
  ['MAILGUN_KEY=§', RANDOM],
  ['AZURE_DEVOPS_PAT=§', RANDOM],
  ['$env:API_TOKEN = "§"'],
  ['{"password":"§","user":"me"}', 'say \\"hi\\" twice'],
  ['{"clientSecret": "§"}'],
  ['{"out":"{\\"access_token\\":\\"§\\"}"}'],
  ['{"out":"TOKEN=§\\nPORT=80"}'],
  ['{"auths":{"registry.example":{"auth":"§"}}}', btoa(`me:${WORD}!`)],
  ['{"cut": "short", "password": "§'],
  ['db:\n  password: §\n  host: db'],
  ['db:\r\n  password: § # staging\r\n'],
  ['got token: § from it', RANDOM],
  ['- name: DB_PASSWORD\n  value: §'],
  ['[default]\naws_secret_access_key = §\n', body(40)],
  ['spring.datasource.password=§'],
  ["'api_key' => '§',"],
  ['secret := "§"'],
  ['os.environ["API_KEY"] = "§"'],
  ['<password>§</password>'],
  ['ENV NPM_TOKEN §'],
  ['//registry.example/:_authToken=§'],
  ['machine example.com login me password §'],
  ['Private-Lines: 2\n§Private-MAC: 00', `${body(64)}\n${body(12)}\n`],
  ['deploy --token=§ --yes'],
  ['deploy --api-key § --yes'],
  ['deploy --db-password "§"', 'sword fish'],
  ['deploy --pass §'],
  ['["deploy", "--password", "§"]'],
  ['java -Ddb.password=§ -jar app.jar'],
  ['npm config set //registry.example/:_authToken §'],
  ['aws configure set aws_secret_access_key §', body(40)],
  ['kubectl create secret generic db --from-literal=password=§'],
  ['gh secret set DEPLOY --body "§"'],
  ['curl -u me:§ https://example.com'],
  ['curl -sSu "me:§" https://example.com', 'sword fish'],
  ["curl -u me:'§' https://example.com"],
  ['curl -H "Accept: a; b" \\\n  --user me:§ https://example.com'],
  ['curl -b "§" https://example.com', 'sid=abc; theme=dark'],
  ['mysql -u root -p§ app'],
  ["mysqldump -p'§' app", 'sword fish'],
  ['sshpass -p § ssh -p 2222 host'],
  ['docker login -u me -p § registry.example'],
  ['echo § | docker login --password-stdin'],
  ['echo "§" | sudo -S true'],
  ['mongosh -u me -p §'],
  ['redis-cli -h cache -a § ping'],
  ['sqlcmd -U sa -P §'],
  ['unzip -P § a.zip'],
  ['ldapsearch -D cn=me -w §'],
  ['openssl rsa -passin pass:§ -in key.pem'],
  ['keytool -list -storepass §'],
  ['curl -H "Authorization: Bearer §" https://example.com', RANDOM],
  ['authorization: basic §', btoa(`me:${WORD}`)],
  ['Proxy-Authorization: Negotiate §', RANDOM],
  ['{"Authorization": "§"}', RANDOM],
  ['curl -H "X-Api-Key:§"', RANDOM],
  ['PRIVATE-TOKEN: §', RANDOM],
  ['Cookie: §\nAccept: */*', 'sid=abc; theme=dark'],
  ['Set-Cookie: §', 'sid=abc; HttpOnly'],
  ['postgres://app:§@db.example/app'],
  ['redis://:§@cache:6379'],
  ['mongodb+srv://app:§@db.example/app', 'p@ss:word'],
  ['https://x-access-token:§@example.com/a.git', RANDOM],
  ['https://§@errors.example/42', hex(32)],
  ['https://example.com/a?access_token=§&page=2'],
  ['https://example.com/a?sv=2024&sig=§&sp=r', `${RANDOM}%3D`],
  ['https://example.com/a?X-Amz-Signature=§', hex(64)],
  ['https://discord.com/api/webhooks/1234/§', body(68)],
  ['https://a.webhook.office.com/webhookb2/§', `${hex(32)}@${hex(32)}/IncomingWebhook/${hex(32)}`],
  ['Server=db;User Id=sa;Password=§;Encrypt=true'],
  ['Driver=x;Uid=sa;Pwd=§;'],
  ['AccountName=a;AccountKey=§;EndpointSuffix=b', `${body(86)}==`],
  ['app:§@tcp(db:3306)/app'],
  ['jdbc:oracle:thin:app/§@db:1521'],
  ["CREATE USER app IDENTIFIED BY '§';"],
  ["ALTER ROLE app WITH PASSWORD '§';"],
  ['The password is § if it asks.', 'hunter22'],
  ['数据库密码是§，不要外传', 'hunter22'],
  ['密碼：“§”', 'hunter22'],
  ['把口令改为 §。', '20481024'],
  ['令牌=§', RANDOM],
  ['Deploy with token § today', RANDOM],
];

const HARMLESS = [
  `commit ${hex(40)}`,
  `image@sha256:${hex(64)}`,
  `"integrity": "sha512-${body(86)}=="`,
  `example.com/mod v1.2.3 h1:${body(43)}=`,
  'id 123e4567-e89b-12d3-a456-426614174000',
  `ssh-ed25519 AAAAC3${body(62)} me@laptop`,
  pem('PUBLIC KEY'),
  pem('CERTIFICATE'),
  `data:image/png;base64,${body(200)}`,
  `//# sourceMappingURL=data:application/json;base64,eyJ${body(200)}`,
  `STRIPE_PUBLISHABLE_KEY=pk_live_${body(24)}`,
  `CACHE_KEY=deps-${hex(20)}`,
  `{"key": "${hex(64)}"}`,
  'token_count=5',
  'max_tokens=100000',
  'MAX_TOKEN=4096',
  '{"input_tokens": 12345678, "token_type": "bearer"}',
  'tokenizer=cl100k_base',
  'TOKEN=$TOKEN make deploy',
  'TOKEN="${GITHUB_TOKEN}" make',
  'TOKEN=$(gh auth token)',
  'set PASSWORD=%DB_PASSWORD%',
  'token: ${{ secrets.GITHUB_TOKEN }}',
  'password: "{{ vault_password }}"',
  'API_KEY=<your key>',
  'API_KEY=your-api-key',
  'PASSWORD=********',
  'API_KEY=\nPORT=8080',
  'PASSWORD="" npm test',
  'USE_TOKEN=false',
  'PWD=/home/me/app2',
  'PASSWORD_FILE=/run/secrets/db',
  'GOOGLE_APPLICATION_CREDENTIALS=./keys/service1.json',
  'curl -H "Authorization: Bearer $TOKEN" https://example.com',
  'curl -u "$USER:$PASSWORD" https://example.com',
  'curl -b cookies.txt https://example.com',
  'postgres://app:${DB_PASSWORD}@db/app',
  'https://example.com:8080/users/me@example.com',
  'git clone ssh://git@example.com:22/a/b.git',
  'https://example.com/?key=name&code=404',
  'mysql -u root -p app',
  'mysql -P 3306 --port=3306 && mkdir -pv out',
  'docker run -u 1000:1000 -p 8080:80 app',
  'docker run --name mongo -p 27017:27017 mongo',
  'docker run --name mysql -p3306:3306 mysql',
  'docker login --password-stdin < token.txt',
  'docker build --secret id=npm,src=.npmrc .',
  'psql --no-password mydb',
  'deploy --token-file token.txt',
  'usage: deploy --token TOKEN',
  'Pass the --token flag.',
  'git checkout -b fix-token parser',
  'cat src/auth/token.ts src/secret/password_reset_v2.py',
  'src/token.ts:12:5 - error',
  'arn:aws:iam::123456789012:role/token',
  'Unexpected token: identifier',
  'The password is incorrect.',
  '密码是错误的，令牌是 required。',
  '密码：$DB_PASSWORD',
  'Enter your password: then press return',
  'Use Bearer authentication here.',
  'Authorization: required',
  'cookie: chocolate chip',
  'PASS: test_login_v2',
  'test_should_pass: FAILED',
  'bypass=enabled',
  'if (token === other)',
  'const token = await getToken();',
  'const apiKey = process.env.API_KEY_V2;',
  'connect(password=password, token=get_token())',
  'api_key=os.environ["API_KEY"]',
  'interface Login {\n  password: string;\n  secret: string\n}',
  'tokens.map((token) => token.text)',
  'const url = "/a?token=" + token + "&b";',
  'permissions:\n  id-token: write',
  'secrets: inherit',
  '  client_secret: z.string().optional()',
  'grep -rn token packages/api-v2/src/session.ts',
  'sk-learn-model-selection-notes',
  `task-${body(30)}`,
  'npm_config_registry_timeout_in_milliseconds=1',
];

describe('a token', () => {
  it.each(TOKENS)('%s is masked whole, wherever it stands', (_, token) => {
    for (const place of ['§', 'use § now', '{"a":"b\\n§"}', '\x1b[31m§\x1b[0m', '?next=%3D§&b', 'A=§', '(§)']) {
      expect(redact(place.replace('§', token))).toBe(place.replace('§', MASK));
    }
  });

  it('is masked where a private key was cut short', () => {
    expect(redact(`key:\n${pem('PRIVATE KEY').slice(0, 60)}`)).toBe(`key:\n${MASK}`);
  });
});

it.each(PLACES.map(([place, secret = WORD]) => [place, secret]))('masks the secret of %j, once', (place, secret) => {
  const masked = redact(place.replace('§', () => secret));
  expect(masked).toBe(place.replace('§', MASK));
  expect(redact(masked)).toBe(masked);
});

it.each([
  ...['$ecret', '$uperSecret', '$upersecret', '$UPER123', '$TOKEN!', '$ecret_pass', '$1abc', '$(9xK!2', '${9xK!2'],
  ...['/swordfish', `/abc/${body(35)}`, '/k/qzRTwb+pLmnVx==', '/ab/qzRTwbpLmnVx', '~/x!9$k', '<x9Kd!2', '%a1b2%'],
])('masks %j, which only starts like a reference or a path', (secret) => {
  for (const place of [
    'PASSWORD=§',
    'export API_KEY="§"',
    "secret = '§'",
    '{"token": "§"}',
    'a\r\nDB_PASSWORD=§\r\n',
  ]) {
    expect(redact(place.replace('§', () => secret))).toBe(place.replace('§', MASK));
  }
});

it('masks any base64 key that starts with a slash', () => {
  const holds = (bytes) => redact(`SECRET="/${Buffer.from(bytes).toString('base64')}"`) === `SECRET="${MASK}"`;
  const bytes = fc.noBias(fc.uint8Array({ minLength: 24, maxLength: 48 }));
  fc.assert(fc.property(bytes, holds), { seed: 1, numRuns: 500 });
});

it.each(HARMLESS)('leaves %j alone', (text) => expect(redact(text)).toBe(text));

it('finds each secret among any others, and among harmless lines', () => {
  const closed = PLACES.filter(([place]) => !place.endsWith('"§'));
  const line = fc.oneof(
    fc.constantFrom(...TOKENS.map(([, token]) => [token, MASK])),
    fc.constantFrom(
      ...closed.map(([place, secret = WORD]) => [secret, MASK].map((it) => place.replace('§', () => it))),
    ),
    fc.constantFrom(...HARMLESS.map((text) => [text, text])),
  );
  const holds = (lines) =>
    expect(redact(lines.map(([text]) => text).join('\n'))).toBe(lines.map(([, masked]) => masked).join('\n'));
  fc.assert(
    fc.property(fc.array(line, { maxLength: 20 }), (lines) => void holds(lines)),
    { seed: 1, numRuns: 300 },
  );
});

it('leaves no part of known secrets that overlap, and ignores an empty one', () => {
  expect(redact('a swordfishcake b', ['swordfish', 'fishcake', ''])).toBe(`a ${MASK} b`);
});

// Quadratic work on any of these would outlast the test.
it.each(['token=$A', 'token: ', 'token="', '--token', 'eyJ-', 'sk-a', '://a:', 'curl "', 'cookie:', 'a', ' '])(
  'gets through a long run of %j',
  (unit) => {
    const text = `${unit.repeat(300_000 / unit.length)}\nkey@ value PASSWORD=${WORD}`;
    expect(redact(text).slice(-30)).toContain(`PASSWORD=${MASK}`);
  },
);

describe('a JSON value', () => {
  it('loses its secrets, by shape, by name and by value', () => {
    const [, token] = TOKENS[0];
    expect(
      redactDeep(
        {
          command: `echo ${token} known-value`,
          headers: { Authorization: 'x', cookie: 'y', accept: 'z' },
          login: { password: 1234, apiKey: 'k', credentials: { user: 'me' } },
          argv: ['deploy', '--token', WORD, 'now'],
          env: [{ name: 'DB_PASSWORD', value: WORD }],
          [token]: 1,
        },
        ['known-value'],
      ),
    ).toEqual({
      command: `echo ${MASK} ${MASK}`,
      headers: { Authorization: MASK, cookie: MASK, accept: 'z' },
      login: { password: MASK, apiKey: MASK, credentials: MASK },
      argv: ['deploy', '--token', MASK, 'now'],
      env: [{ name: 'DB_PASSWORD', value: MASK }],
      [MASK]: 1,
    });
  });

  it('keeps all else', () => {
    const json = '{"input_tokens":5,"token":null,"secret":false,"key":"a","password_file":"b","__proto__":{"c":[1]}}';
    expect(JSON.stringify(redactDeep(JSON.parse(json)))).toBe(json);
  });

  it('is masked where it nests too deep to read', () => {
    const nested = JSON.parse(`${'['.repeat(20_000)}"${WORD}"${']'.repeat(20_000)}`);
    expect(redactDeep(nested).flat(100)).toEqual([MASK]);
  });
});
