import { readFileSync } from 'node:fs';
import { toCsv } from './csv';
import { inOrder } from './graph';
import { search } from './query';

const [file = 'plan.json', query = ''] = process.argv.slice(2);
process.stdout.write(toCsv(search(inOrder(JSON.parse(readFileSync(file, 'utf8'))), query)));
