// The least that any reader of a ledger must do.
const { openSync, readSync } = require('node:fs');
const { StringDecoder } = require('node:string_decoder');

const [file, bytes, decoder] = [openSync(process.argv[2]), Buffer.alloc(1 << 16), new StringDecoder()];
let rest = '';
for (let size = readSync(file, bytes); size > 0; size = readSync(file, bytes)) {
  const lines = (rest + decoder.write(bytes.subarray(0, size))).split('\n');
  rest = lines.pop();
  for (const line of lines) JSON.parse(line);
}
