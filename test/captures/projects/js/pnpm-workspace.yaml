packages: [node, mocha]
