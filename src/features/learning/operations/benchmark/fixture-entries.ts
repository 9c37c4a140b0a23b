import type { Entry } from '../../model/knowledge/shelf.ts';
import { entry, NOW_MS, PROJECT, type Suite } from './suite.ts';

const MEMORIES = {
  migrations: 'Run database migrations with the staging flag before deploying',
  pnpm: 'Install dependencies with pnpm, never npm',
  commits: 'Commit messages are in the imperative mood and have no emoji',
  money: 'Store money amounts as integer cents, never as floats',
  utc: 'Timestamps are kept in UTC and converted to the local time zone only for display',
  logs: 'Never log email addresses or other personal data',
  flaky: 'The checkout browser test is flaky unless the payment sandbox is started first',
  release: 'A release needs a changelog entry and a signed tag',
  colours: 'Button colours come from the design tokens, not from hex values',
  pagination: 'API endpoints paginate with cursors, not offsets',
  webhooks: 'Webhook deliveries are retried five times with exponential backoff',
  docker: 'The Docker image is based on Debian slim, because Alpine breaks the native addon',
  flags: 'Feature flags are removed within two weeks of a full rollout',
  translations: 'Text that customers see goes through the translation catalogue',
  cache: 'The Redis cache holds product prices for ten minutes',
  uploads: 'Uploaded images are limited to 5 MB and resized by the thumbnail worker',
  sessions: 'Login sessions expire after thirty minutes without activity',
  reviews: 'Pull requests stay under 400 lines and need one approval',
  cafe: 'The café menu importer expects prices in euros',
  csv: 'parseCsvRow does not handle quoted line breaks; use readRecords for whole files',
  retries: 'max_retry_count is read once at start-up, so changing it needs a restart',
  generated: 'api-client.ts is generated from the OpenAPI spec and must not be edited',
  lock: 'InvoiceScheduler takes an advisory lock, so only one instance may run',
  env: 'Set STORAGE_BUCKET in the environment before starting the worker',
  chinese: '默认使用中文回答',
  orders: '订单表按月分区，查询时必须带上日期范围',
  refunds: '退款接口必须是幂等的',
  rollout: '灰度发布先覆盖百分之五的流量',
  comments: '代码注释一律写英文',
  japanese: '請求書の金額は税込みで表示する',
  korean: '배포 전에 데이터베이스를 백업한다',
};

const skill = (id: string, kind: string, title: string, text: string): Entry =>
  entry(id, text, { kind, title, steps: text.split(/(?<=\.) /).slice(0, 2) });

const SKILLS = [
  skill(
    'accessibility',
    'seed',
    'Accessibility Auditor',
    'Audits pages against WCAG with a screen reader and a keyboard. Checks contrast, focus order, labels and ' +
      'alternative text. Begin with the pages that customers visit most, such as login, search and checkout. Tab ' +
      'through each form and dialog, and note where focus is lost or trapped. Zoom to four hundred percent and look ' +
      'for clipped content. Record each barrier with its severity, a screenshot, the browser and the element. Report ' +
      'patterns before single cases, suggest native controls before custom widgets, and agree on a date for a second ' +
      'audit with the team that owns the design.',
  ),
  skill(
    'performance',
    'seed',
    'Performance Profiler',
    'Finds what makes a service slow by measuring before changing it. Reads flame graphs, query plans and heap ' +
      'snapshots. Reproduce the load on a quiet machine with realistic data, and take a baseline of latency and ' +
      'throughput. Rank the hot paths by their share of the total. Look at the database, the network, the cache and ' +
      'the garbage collector in that order. Alter one variable, measure again, and write down the result even when it ' +
      'disappoints. Finish with a budget that continuous integration enforces, and a dashboard for the team on call.',
  ),
  skill(
    'incident',
    'seed',
    'Incident Commander',
    'Leads the response to a production outage. Restores service first, and writes a blameless postmortem after. ' +
      'Name one person for communication and one for the investigation. Post a status message every half hour, in ' +
      'words that customers understand. Prefer a rollback to a repair under pressure. Keep a timeline of alerts, ' +
      'decisions and commands as they happen. Afterwards, list the contributing causes, give each action an owner and ' +
      'a date, and share the document with the whole company.',
  ),
  skill(
    'snapshots',
    'learned',
    'Refresh snapshots',
    'When a component renders differently on purpose, regenerate its snapshots. Read the diff before committing it.',
  ),
];

export const FIXTURE_SHELVES: Suite['shelves'] = {
  memories: [
    ...Object.entries(MEMORIES).map(([id, text]) => entry(id, text)),
    entry('own-port', 'The dev server listens on port 4310', { project: PROJECT }),
    entry('other-kafka', 'Kafka topics are named after their owning team', { project: 'another' }),
    entry('expired-freeze', 'The warehouse schema is frozen until the stocktake ends', { expiresMs: NOW_MS - 1 }),
  ],
  skills: SKILLS,
  recipes: [],
};
