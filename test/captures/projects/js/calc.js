// ON LOAD
exports.add = (a, b) => {
  // ON CALL
  return a + b;
};
