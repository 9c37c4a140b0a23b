// The same as `npm run bench -- hook`.
process.argv.push('hook');
await import('../speed/main.mjs');
