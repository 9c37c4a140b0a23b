export type Language = 'JavaScript' | 'TypeScript' | 'Python' | 'Go' | 'Rust' | 'Java';

/** Each is the name of a tree-sitter grammar. */
export type Grammar = 'javascript' | 'typescript' | 'tsx' | 'python' | 'go' | 'rust' | 'java';

const GRAMMARS: ReadonlyArray<readonly [RegExp, Grammar, Language]> = [
  [/\.([cm]?js|jsx)$/, 'javascript', 'JavaScript'],
  [/\.[cm]?ts$/, 'typescript', 'TypeScript'],
  [/\.tsx$/, 'tsx', 'TypeScript'],
  [/\.py[iw]?$/, 'python', 'Python'],
  [/\.go$/, 'go', 'Go'],
  [/\.rs$/, 'rust', 'Rust'],
  [/\.java$/, 'java', 'Java'],
];

/** A script with no extension is known by its first line. */
function extensionOf(path: string, text: string): string {
  const [extension] = /\.\w+$/.exec(path) ?? [];
  if (extension) return extension;
  const [, program] = /^#!.*\b(node|python)/.exec(text) ?? [];
  return program === 'node' ? '.js' : program ? '.py' : '';
}

export function grammarOf(path: string, text: string): { grammar: Grammar; language: Language } | undefined {
  const extension = extensionOf(path, text);
  const found = GRAMMARS.find(([pattern]) => pattern.test(extension));
  return found && { grammar: found[1], language: found[2] };
}

/** What a node does, whatever its grammar calls it. */
export type Role =
  | 'function'
  | 'lambda'
  | 'class'
  | 'block'
  | 'statement'
  | 'if'
  | 'else'
  | 'ternary'
  | 'switch'
  | 'case'
  | 'loop'
  | 'each'
  | 'return'
  | 'yield'
  | 'throw'
  | 'jump'
  | 'catch'
  | 'declare'
  | 'assign'
  | 'update'
  | 'call'
  | 'new'
  | 'arguments'
  | 'binary'
  | 'not'
  | 'parens'
  | 'await'
  | 'member'
  | 'index'
  | 'pair'
  | 'list'
  | 'record'
  | 'name'
  | 'string'
  | 'fragment'
  | 'interpolation'
  | 'number'
  | 'boolean'
  | 'null'
  | 'comment'
  | 'annotation'
  | 'declaration';

/** `annotation` is a type written beside code; `declaration` is an import, a decorator or a type's definition. */
type Names = Readonly<Partial<Record<Role, string>>>;

const SCRIPT: Names = {
  function: 'function_declaration generator_function_declaration method_definition',
  lambda: 'arrow_function function_expression generator_function',
  class: 'class_declaration abstract_class_declaration class',
  block: 'program statement_block class_body switch_body',
  statement: 'expression_statement',
  if: 'if_statement',
  else: 'else_clause',
  ternary: 'ternary_expression',
  switch: 'switch_statement',
  case: 'switch_case switch_default',
  loop: 'while_statement do_statement for_statement',
  each: 'for_in_statement',
  return: 'return_statement',
  yield: 'yield_expression',
  throw: 'throw_statement',
  jump: 'break_statement continue_statement',
  catch: 'catch_clause',
  declare: 'variable_declarator field_definition public_field_definition',
  assign: 'assignment_expression',
  update: 'augmented_assignment_expression update_expression',
  call: 'call_expression',
  new: 'new_expression',
  arguments: 'arguments',
  binary: 'binary_expression',
  parens: 'parenthesized_expression',
  await: 'await_expression',
  member: 'member_expression',
  index: 'subscript_expression',
  pair: 'pair',
  list: 'array',
  record: 'object',
  name: 'identifier shorthand_property_identifier',
  string: 'string template_string',
  fragment: 'string_fragment',
  interpolation: 'template_substitution',
  number: 'number',
  boolean: 'true false',
  null: 'null undefined',
  comment: 'comment html_comment',
  annotation: `type_annotation type_arguments type_parameters type_predicate_annotation asserts_annotation
    accessibility_modifier override_modifier implements_clause`,
  declaration: `import_statement export_clause decorator type_alias_declaration interface_declaration ambient_declaration
    function_signature method_signature abstract_method_signature enum_declaration literal_type hash_bang_line`,
};

const NAMES: Readonly<Record<Language, Names>> = {
  JavaScript: SCRIPT,
  TypeScript: SCRIPT,
  Python: {
    function: 'function_definition',
    lambda: 'lambda',
    class: 'class_definition',
    block: 'module block',
    statement: 'expression_statement delete_statement',
    if: 'if_statement elif_clause',
    else: 'else_clause',
    ternary: 'conditional_expression',
    switch: 'match_statement',
    case: 'case_clause',
    loop: 'while_statement',
    each: 'for_statement',
    return: 'return_statement',
    yield: 'yield',
    throw: 'raise_statement',
    jump: 'break_statement continue_statement',
    catch: 'except_clause',
    assign: 'assignment',
    update: 'augmented_assignment',
    call: 'call',
    arguments: 'argument_list',
    binary: 'binary_operator boolean_operator comparison_operator',
    not: 'not_operator',
    parens: 'parenthesized_expression',
    await: 'await',
    member: 'attribute',
    index: 'subscript',
    pair: 'pair keyword_argument',
    list: 'list tuple set expression_list list_comprehension set_comprehension',
    record: 'dictionary dictionary_comprehension',
    name: 'identifier',
    string: 'string concatenated_string',
    fragment: 'string_content',
    interpolation: 'interpolation',
    number: 'integer float',
    boolean: 'true false',
    null: 'none',
    comment: 'comment line_continuation',
    annotation: 'type type_parameter',
    declaration: `import_statement import_from_statement future_import_statement decorator type_alias_statement
      assert_statement global_statement nonlocal_statement`,
  },
  Go: {
    function: 'function_declaration method_declaration',
    lambda: 'func_literal',
    block: 'source_file block statement_list',
    statement: 'expression_statement send_statement',
    if: 'if_statement',
    switch: 'expression_switch_statement type_switch_statement',
    case: 'expression_case type_case default_case communication_case',
    loop: 'for_statement',
    return: 'return_statement',
    jump: 'break_statement continue_statement goto_statement',
    declare: 'short_var_declaration var_spec const_spec',
    assign: 'assignment_statement',
    update: 'inc_statement dec_statement',
    call: 'call_expression',
    arguments: 'argument_list',
    binary: 'binary_expression',
    parens: 'parenthesized_expression',
    member: 'selector_expression',
    index: 'index_expression slice_expression',
    pair: 'keyed_element',
    record: 'composite_literal',
    name: 'identifier',
    string: 'interpreted_string_literal raw_string_literal rune_literal',
    fragment: 'interpreted_string_literal_content raw_string_literal_content',
    number: 'int_literal float_literal',
    boolean: 'true false',
    null: 'nil',
    comment: 'comment',
    declaration: 'package_clause import_declaration type_declaration array_type',
  },
  Rust: {
    function: 'function_item',
    lambda: 'closure_expression',
    class: 'impl_item trait_item',
    block: 'source_file block declaration_list match_block',
    statement: 'expression_statement',
    if: 'if_expression',
    else: 'else_clause',
    switch: 'match_expression',
    case: 'match_arm',
    loop: 'while_expression loop_expression',
    each: 'for_expression',
    return: 'return_expression',
    jump: 'break_expression continue_expression',
    declare: 'let_declaration const_item static_item',
    assign: 'assignment_expression',
    update: 'compound_assignment_expr',
    call: 'call_expression macro_invocation',
    arguments: 'arguments',
    binary: 'binary_expression',
    parens: 'parenthesized_expression',
    await: 'await_expression try_expression',
    member: 'field_expression',
    index: 'index_expression',
    pair: 'field_initializer',
    list: 'array_expression tuple_expression',
    record: 'struct_expression',
    name: 'identifier',
    string: 'string_literal raw_string_literal char_literal',
    fragment: 'string_content',
    number: 'integer_literal float_literal',
    boolean: 'boolean_literal',
    comment: 'line_comment block_comment',
    annotation: 'type_arguments type_parameters where_clause visibility_modifier',
    declaration: `use_declaration extern_crate_declaration attribute_item inner_attribute_item struct_item enum_item
      union_item type_item function_signature_item macro_definition foreign_mod_item array_type`,
  },
  Java: {
    function: 'method_declaration constructor_declaration compact_constructor_declaration',
    lambda: 'lambda_expression',
    class: 'class_declaration interface_declaration enum_declaration record_declaration',
    block: 'program block constructor_body class_body interface_body enum_body_declarations switch_block',
    statement: 'expression_statement',
    if: 'if_statement',
    ternary: 'ternary_expression',
    switch: 'switch_expression',
    case: 'switch_block_statement_group switch_rule',
    loop: 'while_statement do_statement for_statement',
    each: 'enhanced_for_statement',
    return: 'return_statement',
    yield: 'yield_statement',
    throw: 'throw_statement',
    jump: 'break_statement continue_statement',
    catch: 'catch_clause',
    declare: 'variable_declarator',
    assign: 'assignment_expression',
    update: 'update_expression',
    call: 'method_invocation',
    new: 'object_creation_expression',
    arguments: 'argument_list',
    binary: 'binary_expression',
    parens: 'parenthesized_expression',
    member: 'field_access',
    index: 'array_access',
    list: 'array_initializer',
    name: 'identifier',
    string: 'string_literal character_literal',
    fragment: 'string_fragment multiline_string_fragment',
    number: 'decimal_integer_literal hex_integer_literal decimal_floating_point_literal',
    boolean: 'true false',
    null: 'null_literal',
    comment: 'line_comment block_comment',
    annotation: 'type_arguments type_parameters throws modifiers',
    declaration: `package_declaration import_declaration annotation marker_annotation annotation_type_declaration
      assert_statement dimensions_expr`,
  },
};

/** The role of each type of named node. */
export const rolesIn = (language: Language): ReadonlyMap<string, Role> =>
  new Map(
    Object.entries(NAMES[language]).flatMap(([role, types]) =>
      types.split(/\s+/).map((type) => [type, role as Role] as const),
    ),
  );

export const isScript = (language: Language): boolean => language === 'JavaScript' || language === 'TypeScript';

/** Whether a mutant can ask a value for its type as it runs. */
export const isDynamic = (language: Language): boolean => isScript(language) || language === 'Python';
