export { ledgerStamp } from './stamp.ts';
