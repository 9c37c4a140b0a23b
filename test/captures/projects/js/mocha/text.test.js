it('shouts', () => {});
