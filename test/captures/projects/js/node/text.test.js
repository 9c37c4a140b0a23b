require('node:test')('shouts', () => {});
