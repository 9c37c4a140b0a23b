import { type Kind, kindOf, kindOfType, memberNamed, typeText } from './kinds.ts';
import type { Language } from './languages.ts';
import { calleeOf, type Node } from './node.ts';

// Code that turns a value into another of the same type. Text keeps its punctuation and digits, and lists lose no item,
// so that what reads the value next is unlikely to throw.

/** It is a string so that it adds no branches to a report of coverage, and nothing for a type checker to read. */
const SCRIPT = `Function('v', '${[
  'const m = (v, d) => {',
  'if (typeof v == "number") return v + 1 == v || v != v ? 1 : v + 1;',
  'if (typeof v == "bigint") return v + 1n;',
  'if (typeof v == "boolean") return !v;',
  'if (typeof v == "string") return v.replace(/[a-z]/gi, "x") + "1";',
  'if (!v || typeof v != "object" || !d) return v;',
  'const p = Object.getPrototypeOf(v), k = p && p.constructor && p.constructor.name, n = (x) => m(x, d - 1);',
  'if (k == "Promise") return v.then((x) => m(x, d));',
  'if (k == "Date") return new Date(+v + 9e7);',
  'if (k == "Array") return v.length ? [...v.map(n), v[0]] : d > 2 ? ["x"] : v;',
  'if (k == "Set") return new Set(m([...v], d));',
  'if (k == "Map") return new Map([...v].map((e) => [e[0], n(e[1])]));',
  'if (k == "Buffer") return v.constructor.from(m(v.toString(), d));',
  'if (p && k != "Object") return v;',
  'const c = Object.assign(Object.create(p), v), keys = Object.keys(v);',
  'for (const key of keys) c[key] = n(c[key]);',
  'return keys.length || d < 3 ? c : Object.assign(c, { x: 1 }) };',
  'return m(v, 3)',
].join(' ')}')`;

/** It names no builtin, since a parameter such as `list` or `type` may hide one. */
const PYTHON = `(lambda f, v: f(f, v, 3))(lambda f, v, d: {${[
  '"bool": lambda: not v',
  '**{}.fromkeys(("int", "float", "Decimal", "Fraction"), lambda: v + 1)',
  '"str": lambda: "".join(["x" if c.isalpha() else c for c in v]) + "1"',
  '"bytes": lambda: v.swapcase() + b"1"',
  '"list": lambda: [f(f, x, d - 1) for x in v] + (v[:1] or ["x"] * (d > 2))',
  '"tuple": lambda: (*[f(f, x, d - 1) for x in v],) or ("x",) * (d > 2)',
  '"set": lambda: {f(f, x, d - 1) for x in v} or {"x"}',
  '"dict": lambda: {k: f(f, x, d - 1) for k, x in v.items()} or ({"x": 1} if d > 2 else v)',
  '**{}.fromkeys(("date", "datetime"), lambda: v + (v.max - v.min) // 3000000)',
  '"timedelta": lambda: v + v.__class__(1)',
].join(', ')}}.get(v.__class__.__name__ if d else "", lambda: v)()`;

/** Gives the code for a changed `value` of a declared type, or nothing if it knows no way. */
type Changer = (value: string, type: string, at: Node) => string | undefined;

const inGo: Changer = (value, type, at) => {
  const definition = memberNamed(type, at);
  const underlying = (definition?.type === 'type_spec' && typeText(definition.get('type'))) || type;
  const through = (body: string): string => `func(v ${type}) ${type} { ${body} }(${value})`;
  const kind = kindOfType(underlying);
  if (kind === 'number') return `(${value}) + 1`;
  if (kind === 'boolean') return `!(${value})`;
  if (kind === 'string') {
    return through(
      `b := []byte(v); for i, c := range b { if c|32 >= 'a' && c|32 <= 'z' { b[i] = 'x' } }; return ${type}(b) + "1"`,
    );
  }
  if (underlying.startsWith('[]'))
    return through(`n := len(v); if n == 0 { return make(${type}, 1) }; return append(v[n-1:n:n], v...)`);
  const [, key, item] = /^map\[(\w+)\](.+)$/.exec(underlying) ?? [];
  if (key) return through(`if len(v) > 0 { return ${type}{} }; var k ${key}; var x ${item}; return ${type}{k: x}`);
  const struct = memberNamed(type.replace(/^\*/, ''), at)?.get('type');
  const fields = struct?.type === 'struct_type' ? (struct.parts[0]?.parts ?? []) : [];
  const changes = fields.flatMap((field) => {
    const [name, fieldType = ''] = [field.get('name')?.text, field.get('type')?.text];
    const isPlain = name && name !== '_' && /^(number|string|boolean)$/.test(kindOfType(fieldType));
    return isPlain ? [`v.${name} = ${inGo(`v.${name}`, fieldType, at)}`] : [];
  });
  if (!changes.length) return undefined;
  return through(`${type.startsWith('*') ? `if v != nil { ${changes.join('; ')} }` : changes.join('; ')}; return v`);
};

/** The first of the types between `<` and `>`. */
export function firstTypeIn(type: string): string {
  const inner = type.slice(type.indexOf('<') + 1, -1);
  let depth = 0;
  for (const { 0: mark, index } of inner.matchAll(/[<>(),]/g)) {
    if (mark === ',' && !depth) return inner.slice(0, index).trim();
    if (mark !== ',') depth += '<('.includes(mark) ? 1 : -1;
  }
  return inner.trim();
}

const inRust: Changer = (value, type, at) => {
  const through = (body: string, binding = 'v'): string => `{ let ${binding}: ${type} = ${value}; ${body} }`;
  if (/^[iu](\d+|size)$/.test(type)) return `${type}::wrapping_add(${value}, 1)`;
  if (/^f\d+$/.test(type)) return through('v + 1.0');
  if (type === 'bool') return `!(${value})`;
  if (type === 'char') return through("if v == 'x' { 'y' } else { 'x' }");
  if (type === 'String') return through('v.replace(char::is_alphabetic, "x") + "1"');
  if (kindOfType(type) === 'string') return through('if v == "1" { "2" } else { "1" }');
  if (/^Vec</.test(type)) {
    const isEmpty = /^(vec!\[\]|Vec::new\(\))$/.test(value);
    return through(isEmpty ? 'v.push(Default::default()); v' : 'v.reverse(); v.pop(); v', 'mut v');
  }
  if (/^(Hash|BTree)(Map|Set)</.test(type))
    return /^\w+::new\(\)$/.test(value) ? undefined : through('v.clear(); v', 'mut v');
  const inner = /^(\w+::)*(Option|Result)</.test(type) ? inRust('v', firstTypeIn(type), at) : undefined;
  return inner && through(`v.map(|v| ${inner})`);
};

const inJava: Changer = (value, type, at) => {
  const through = (body: string): string =>
    `java.util.Optional.<${type}>ofNullable(${value}).<${type}>map(v$ -> ${body}).orElse(null)`;
  if (/^(int|long|float|double)$/.test(type)) return `(${value}) + 1`;
  if (/^(byte|short|char)$/.test(type)) return `(${type}) ((${value}) + 1)`;
  if (type === 'boolean') return `!(${value})`;
  if (/^(Integer|Long|Float|Double)$/.test(type)) return through('v$ + 1');
  if (type === 'Boolean') return through('!v$');
  if (type === 'String') return through('v$.replaceAll("[a-zA-Z]", "x") + "1"');
  if (type === 'BigDecimal' || type === 'BigInteger') return through(`v$.add(${type}.ONE)`);
  if (type.endsWith('[]')) return through('java.util.Arrays.copyOf(v$, v$.length + 1)');
  if (type.includes('?')) return undefined;
  const name = /^(?:java\.util\.)?(\w+)</.exec(type)?.[1];
  if (name === 'List' || name === 'Collection') {
    const item = firstTypeIn(type);
    const filler = { String: '"x"', Integer: '1', Long: '1L', Double: '1.0' }[item] ?? 'null';
    return through(
      `{ java.util.List<${item}> c$ = new java.util.ArrayList<>(v$); c$.add(0, c$.isEmpty() ? ${filler} : c$.get(c$.size() - 1)); return c$; }`,
    );
  }
  if (name === 'Set' || name === 'Map') return through(`new java.util.Hash${name}<>()`);
  const inner = name === 'Optional' ? inJava('w$', firstTypeIn(type), at)?.replaceAll('v$', 'u$') : undefined;
  return inner && through(`v$.map(w$ -> ${inner})`);
};

const CHANGERS: Readonly<Record<Language, Changer>> = {
  JavaScript: (value) => `/** @type {<T>(v: T) => T} */ (globalThis.${SCRIPT})(${value})`,
  TypeScript: (value) => `(globalThis.${SCRIPT} as <T>(v: T) => T)(${value})`,
  Python: (value) => `${PYTHON}, (${value}))`,
  Go: inGo,
  Rust: inRust,
  Java: inJava,
};

export const changedAs = (value: string, type: string, at: Node): string | undefined =>
  CHANGERS[at.language](value, type, at);

// What a call gives is changed. Where that has no changed twin, the call throws, so that making it is enough.

const SCRIPT_CALLS = `Function('m', 'v', '${[
  'const no = () => { throw new Error("a mutant") };',
  'const r = (x) => x instanceof Promise ? x.then(r) : Object.is(m(x), x) ? no() : m(x);',
  'const w = (f, o) => Object(f) !== f ? m(f) : new Proxy(f, { construct: no,',
  'apply: (_, t, a) => r(Reflect.apply(f, o || t, a)), get: (_, k) => typeof f == "function" ? f[k] : w(f[k], f) });',
  'return w(v)',
].join(' ')}').bind(null, ${SCRIPT})`;

/** The code for a function, or any other value, whose calls give something else. */
export function changedCalls(value: string, { language }: Node): string {
  if (language === 'TypeScript') return `(globalThis.${SCRIPT_CALLS} as <T>(v: T) => T)(${value})`;
  if (language === 'JavaScript') return `/** @type {<T>(v: T) => T} */ (globalThis.${SCRIPT_CALLS})(${value})`;
  const calling = 'lambda *a, **k: (lambda r: 1 // 0 if m(r) is r else m(r))(g(*a, **k))';
  return `(lambda m, g: (${calling}) if callable(g) or m(g) is g else m(g))(lambda r: ${PYTHON}, r), ${value})`;
}

/** The same for a variable of a Go package that imports `reflect` as `mutant`. */
export const changedGoCalls = (name: string): string =>
  [
    `func init() { v := mutant.ValueOf(&${name}).Elem(); f := mutant.ValueOf(v.Interface())`,
    'm := func(x mutant.Value) mutant.Value { y := mutant.New(x.Type()).Elem(); switch x.Kind() {',
    'case mutant.String: y.SetString("x" + x.String() + "1")',
    'case mutant.Bool: y.SetBool(!x.Bool())',
    'case mutant.Int, mutant.Int64: y.SetInt(x.Int() + 1)',
    'case mutant.Float64: y.SetFloat(x.Float() + 1) }; return y }',
    'if v.Kind() != mutant.Func { v.Set(m(v)); return }',
    'v.Set(mutant.MakeFunc(v.Type(), func(a []mutant.Value) []mutant.Value {',
    'call := f.Call; if v.Type().IsVariadic() { call = f.CallSlice }; r := call(a); r[0] = m(r[0]); return r })) }',
  ].join('\n');

/** The type to assume where none is declared. Rust has many of each kind, and converts none. */
const USUAL_TYPES: Readonly<Partial<Record<Language, Partial<Record<Kind, string>>>>> = {
  Go: { number: 'int', string: 'string', boolean: 'bool' },
  Java: { number: 'int', string: 'String', boolean: 'boolean' },
  Rust: { boolean: 'bool' },
};

/** Escapes and the placeholders of a format stay, since the code around them counts on them. */
const WORDS = /\\(?:[uUN]\{[^}]*\}|[uUx][\da-fA-F]+|.)|%(?:\(\w+\))?[-+# \d.*[\]$]*[a-zA-Z]|\{[^{}\s]*\}|([a-zA-Z])/gs;

const scrambled = (text: string): string =>
  text.replace(WORDS, (all, letter) => (letter ? (letter === 'x' ? 'y' : 'x') : all));

function changedString(node: Node): string | undefined {
  const { text, start } = node;
  if (/^(rune|char)/.test(node.type)) return text.replace(/'.*'/s, text.endsWith("'x'") ? "'y'" : "'x'");
  const fragments = node.all((it) => it.is('interpolation')).filter((it) => it.is('fragment'));
  const changed = fragments.reduceRight(
    (whole, it) => whole.slice(0, it.start - start) + scrambled(it.text) + whole.slice(it.end - start),
    text,
  );
  if (changed !== text) return changed;
  const closing = /(?:"""|''')$/.test(text) && text.length >= 6 ? 3 : (/["'`]#*$/.exec(text)?.[0].length ?? 1);
  return `${text.slice(0, -closing)}1${text.slice(-closing)}`;
}

/** Another literal of the same type, or nothing for a node that is none. */
export function changedLiteral(node: Node): string | undefined {
  const { text } = node;
  if (node.is('boolean')) return { true: 'false', false: 'true', True: 'False', False: 'True' }[text];
  if (node.is('string')) return changedString(node);
  if (node.type === 'jsx_text') return /[a-z]/i.test(text) && !text.includes('&') ? scrambled(text) : undefined;
  if (!node.is('number')) return undefined;
  if (/^0[xob\d]/i.test(text))
    return text.replace(/(?<=^0[xob]?[\da-f_]*)[\da-f](?![\da-f_])/i, (digit) => (digit === '0' ? '1' : '0'));
  // The largest value of a type has no next one.
  return text.replace(/^\d(?:_?\d)*/, (digits) => {
    const value = BigInt(digits.replaceAll('_', ''));
    return String(value > 100n && (value & (value + 1n)) === 0n ? value - 1n : value + 1n);
  });
}

/** The code for a changed value, by its declared type if there is one and otherwise by what the syntax shows. */
export function changedValue(node: Node, declared?: string): string | undefined {
  const literal = changedLiteral(node);
  if (literal !== undefined) return literal;
  const kind = kindOf(node);
  if (kind === 'opaque') return undefined;
  const isFormat = /^format!$|\.to_string$/.test(calleeOf(node)) && node.language === 'Rust';
  const type =
    (declared === 'var' ? undefined : declared) ?? (isFormat ? 'String' : USUAL_TYPES[node.language]?.[kind]);
  return changedAs(node.type === 'sequence_expression' ? `(${node.text})` : node.text, type ?? '', node);
}
