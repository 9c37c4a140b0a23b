const { writeFileSync } = require('node:fs');

process.on('exit', () => writeFileSync(process.env.PEAK_NOTE, String(process.resourceUsage().maxRSS)));
