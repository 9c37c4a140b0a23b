Deno.test('shouts', () => {});
