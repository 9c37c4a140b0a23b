// Recall against plain stemmed BM25, on files in LoCoMo's or SQuAD's format: vite-node bench/recall/main.mjs FILE...
import { basename } from 'node:path';
import Database from 'better-sqlite3';
import { fillIndex, searchIn } from '../../src/features/learning/adapters/search-index.ts';
import { storesIn } from './data.mjs';

const DEPTHS = [1, 5, 10];
const LIMIT = Math.max(...DEPTHS);
const MAX_QUESTIONS = 1200;

/** FTS5 as it comes: Porter's stems, and the question's words joined by OR. */
function baseline(texts) {
  const db = new Database(':memory:');
  db.exec("CREATE VIRTUAL TABLE plain USING fts5(text, tokenize = 'porter unicode61')");
  const insert = db.prepare('INSERT INTO plain (rowid, text) VALUES (?, ?)');
  for (const [at, text] of texts.entries()) insert.run(at, text);
  const select = db.prepare(`SELECT rowid FROM plain WHERE plain MATCH ? ORDER BY rank LIMIT ${LIMIT}`).pluck();
  return (question) => select.all((question.match(/[\p{L}\p{N}]+/gu) ?? ['']).map((word) => `"${word}"`).join(' OR '));
}

function assay(texts) {
  const db = new Database(':memory:');
  const fact = { kind: 'fact', project: null, title: '', steps: [], standing: 0, atMs: 0, expiresMs: null };
  const entries = texts.map((text, at) => ({ ...fact, id: String(at), text }));
  fillIndex(db, 'memories', '', entries);
  const search = searchIn(db);
  const query = { index: 'memories', project: null, limit: LIMIT, nowMs: 0, relevantOnly: false };
  return (text) => search({ ...query, text }).map(({ id }) => Number(id));
}

/** Evenly spread, so that every run asks the same. */
const sampled = (questions) => questions.filter((_, at) => at % Math.ceil(questions.length / MAX_QUESTIONS) === 0);

/** At each depth, the mean share of a question's answers that were found. */
function recall(stores, indexOf) {
  const shares = stores.flatMap(({ texts, questions }) => {
    const search = indexOf(texts);
    return sampled(questions).map(({ text, answers }) => {
      const found = search(text);
      return DEPTHS.map((depth) => answers.filter((at) => found.slice(0, depth).includes(at)).length / answers.length);
    });
  });
  return DEPTHS.map((_, at) => (100 * shares.reduce((sum, share) => sum + share[at], 0)) / shares.length);
}

const paths = process.argv.slice(2);
if (!paths.length) throw new Error("Name one or more files in LoCoMo's or SQuAD's format.");

const percents = (values) => values.map((value) => value.toFixed(1)).join(' / ');
console.log(`| Data | Memory | Questions | Plain BM25, at ${DEPTHS.join(' / ')} | Assay |\n${'| --- '.repeat(5)}|`);
for (const path of paths) {
  for (const [unit, stores] of Object.entries(storesIn(path))) {
    const [plain, ours] = [recall(stores, baseline), recall(stores, assay)];
    const asked = stores.flatMap(({ questions }) => sampled(questions)).length;
    console.log(`| ${basename(path)} | ${unit} | ${asked} | ${percents(plain)} | ${percents(ours)} |`);
  }
}
