// Public question-answering files as stores: `{ texts, questions: [{ text, answers }] }`, with answers by position.
import { readFileSync } from 'node:fs';

/** LoCoMo: a store for each conversation, and a memory for each turn. */
const conversations = (samples) =>
  samples.map(({ conversation, qa }) => {
    const turns = Object.values(conversation).filter(Array.isArray).flat();
    const positions = new Map(turns.map(({ dia_id }, at) => [dia_id, at]));
    return {
      texts: turns.map(({ speaker, text }) => `${speaker}: ${text}`),
      questions: qa
        .map(({ question, evidence }) => ({
          text: question,
          answers: evidence.flatMap((id) => positions.get(id) ?? []),
        }))
        .filter(({ answers }) => answers.length),
    };
  });

/** SQuAD's format: one store, and a memory for each sentence or each paragraph. */
function passages({ data }, unit) {
  const segmenter = new Intl.Segmenter('en', { granularity: 'sentence' });
  const store = { texts: [], questions: [] };
  for (const { context, qas } of data.flatMap(({ paragraphs }) => paragraphs)) {
    const pieces = unit === 'sentence' ? [...segmenter.segment(context)] : [{ segment: context, index: 0 }];
    for (const { question, answers } of qas.filter(({ answers }) => answers[0]?.answer_start >= 0)) {
      const at = pieces.findLastIndex(({ index }) => index <= answers[0].answer_start);
      store.questions.push({ text: question, answers: [store.texts.length + at] });
    }
    store.texts.push(...pieces.map(({ segment }) => segment));
  }
  return [store];
}

/** The ways to read a file, by the unit that becomes a memory. */
export function storesIn(path) {
  const json = JSON.parse(readFileSync(path, 'utf8'));
  return Array.isArray(json)
    ? { turn: conversations(json) }
    : { sentence: passages(json, 'sentence'), paragraph: passages(json, 'paragraph') };
}
