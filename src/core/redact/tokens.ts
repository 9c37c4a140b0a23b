// Secrets that say what they are.
import { type Finder, matching, type Rule } from './rule.ts';

const ALNUM = '[A-Za-z0-9]';
const URL_SAFE = '[\\w-]';
const DOTTED = '[\\w.-]';
const BASE64 = '[\\w+/=-]';
const HEX = '[0-9a-f]';

/** Not within a word, unless that is the end of a JSON, URL or colour escape. */
const START = String.raw`(?<!(?<!\\|%[\dA-F]|\[[\d;]{0,9})[A-Za-z0-9])`;

type Shape = readonly [prefixes: string, alphabet: string, shortest: number];

const VENDORS: Readonly<Record<string, Shape>> = {
  '1Password': ['ops_eyJ', BASE64, 40],
  age: ['AGE-SECRET-KEY-1', ALNUM, 50],
  'Anthropic, OpenAI': ['sk-', URL_SAFE, 20],
  Atlassian: ['ATATT3 ATCTT3', BASE64, 30],
  AWS: ['AKIA ASIA', '[A-Z0-9]', 16],
  Buildkite: ['bkua_', HEX, 40],
  Databricks: ['dapi', HEX, 32],
  DigitalOcean: ['dop_v1_ doo_v1_ dor_v1_', HEX, 40],
  'Docker Hub': ['dckr_pat_ dckr_oat_', URL_SAFE, 20],
  Doppler: ['dp.pt. dp.st. dp.sa.', DOTTED, 30],
  Figma: ['figd_', URL_SAFE, 30],
  'Fly.io': ['fm2_ fo1_', BASE64, 40],
  GitHub: ['ghp_ gho_ ghu_ ghs_ ghr_', ALNUM, 30],
  'GitHub, fine-grained': ['github_pat_', '\\w', 40],
  GitLab: ['glpat- glptt- glrt- gldt- glcbt-', URL_SAFE, 20],
  Google: ['AIza', URL_SAFE, 35],
  'Google OAuth': ['GOCSPX- ya29.', DOTTED, 24],
  Grafana: ['glsa_ glc_', BASE64, 32],
  Groq: ['gsk_', ALNUM, 40],
  'Hugging Face': ['hf_', ALNUM, 30],
  Linear: ['lin_api_', ALNUM, 30],
  Netlify: ['nfp_', ALNUM, 30],
  'New Relic': ['NRAK-', ALNUM, 27],
  Notion: ['ntn_', ALNUM, 40],
  npm: ['npm_', ALNUM, 30],
  Perplexity: ['pplx-', ALNUM, 40],
  PlanetScale: ['pscale_tkn_ pscale_pw_', DOTTED, 30],
  Postman: ['PMAK-', URL_SAFE, 40],
  Pulumi: ['pul-', HEX, 40],
  PyPI: ['pypi-', URL_SAFE, 40],
  Replicate: ['r8_', ALNUM, 35],
  RubyGems: ['rubygems_', HEX, 40],
  SendGrid: ['SG.', DOTTED, 50],
  Sentry: ['sntrys_ sntryu_', BASE64, 40],
  Shopify: ['shpat_ shpss_ shpca_ shppa_', HEX, 32],
  Slack: ['xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-', URL_SAFE, 10],
  Square: ['sq0atp- sq0csp-', URL_SAFE, 22],
  Stripe: ['sk_live_ sk_test_ rk_live_ rk_test_ whsec_', ALNUM, 16],
  Supabase: ['sbp_ sb_secret_', URL_SAFE, 30],
  Tailscale: ['tskey-', URL_SAFE, 24],
  Vault: ['hvs. hvb.', URL_SAFE, 24],
  xAI: ['xai-', ALNUM, 40],
};

/** Such as `sk-learn-model-selection-notes`. */
const isPhrase = (value: string): boolean => value.length < 200 && /^[a-z]{1,15}(?:[._-][a-z]{1,15})+$/.test(value);

/** A pattern is made only for a prefix that the text has. */
export const vendorTokens: Finder = (text) =>
  Object.values(VENDORS).flatMap(([prefixes, alphabet, shortest]) =>
    prefixes.split(' ').flatMap((prefix) => {
      if (!text.includes(prefix)) return [];
      const pattern = `${START}${prefix.replaceAll('.', '\\.')}${alphabet}{${shortest}}${alphabet}*`;
      return matching(new RegExp(pattern, 'g'), (value) => !isPhrase(value))(text);
    }),
  );

const isJwt = (value: string): boolean => {
  const [header = '', ...rest] = value.split('.');
  return header.length >= 11 && rest.length >= 2 && rest.join('').length >= 16;
};

export const SHAPED: ReadonlyArray<Rule> = [
  {
    // A key that was cut short has no end line.
    cues: ['private key'],
    find: matching(
      /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:(?!-----)[\s\S]){0,16000}(?:-----END [A-Z\d ]{0,60}-----)?/g,
    ),
  },
  { cues: ['private-lines:'], find: matching(/(Private-Lines: \d{1,3}\r?\n)(?:[\w+/=]{1,80}\r?\n){1,100}/g) },
  // The base64 of `-----BEGIN`, as kubeconfig files and CI variables hold keys.
  { cues: ['ls0tls1crudjti'], find: matching(/LS0tLS1CRUdJTi[\w+/=]*/g, ({ length }) => length > 50) },
  { cues: ['eyj'], find: matching(/eyJ[\w-]*(?:\.{1,2}[\w-]+){0,4}/g, isJwt) },
  { cues: ['hooks.slack.com'], find: matching(/hooks\.slack\.com\/(?:services|workflows|triggers)\/[\w/]+/g) },
  { cues: ['/api/webhooks/'], find: matching(/(discord(?:app)?\.com\/api\/webhooks\/\d{1,30}\/)[\w-]+/g) },
  { cues: ['webhook.office.com'], find: matching(/(webhook\.office\.com\/webhookb2\/)[\w@/-]+/g) },
  // Telegram.
  { cues: [':aa'], find: matching(/(?<!\d)\d{8,10}:AA[\w-]{33}[\w-]*/g) },
  { cues: ['.atlasv1.'], find: matching(/[A-Za-z\d]{14}\.atlasv1\.[\w=-]+/g) },
];
