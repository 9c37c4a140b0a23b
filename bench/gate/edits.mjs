// A change maps paths to edits. An edit is a file's new text, `null` to remove it, or a function of its old text.

/** Fails if there is nothing to replace: such a case would prove nothing. */
export const swap = (from, to) => (text) => {
  const edited = text.replaceAll(from, to);
  if (edited === text) throw new Error(`The file does not hold ${from}`);
  return edited;
};

export const append = (more) => (text) => text + more;

export const prepend = (more) => (text) => more + text;

/** Adds to the block that ends the file, such as a class or a test module. */
export const extend = (more) => swap(/}\n$/g, () => `\n${more}}\n`);

export const chain =
  (...edits) =>
  (text) =>
    edits.reduce((edited, edit) => edit(edited), text);

export const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** The texts that a change gives, when `read` gives the old ones. */
export const resolveChange = (change, read) =>
  Object.fromEntries(
    Object.entries(change).map(([path, edit]) => [path, typeof edit === 'function' ? edit(read(path)) : edit]),
  );
