import path from 'node:path';
import { grammarFor } from '../../platform/grammars.ts';

/** What a map needs to know of a grammar. Lists are of node types. */
export interface Syntax {
  grammar: string;
  /** Files of one family can refer to each other. */
  family: string;
  /** Definitions whose members are definitions too. */
  containers: string[];
  /** Definitions whose inner definitions are left out. */
  leaves: string[];
  imports: string[];
  /** Whether the files of a folder see each other's names without importing them. */
  sharedFolder?: boolean;
  /** Matches the signature of a definition that other files cannot use, or by convention do not. */
  hidden: RegExp;
}

const list = (types: string) => types.trim().split(/\s+/);

const script = {
  family: 'script',
  containers: list('class_declaration abstract_class_declaration interface_declaration internal_module'),
  leaves: list(`function_declaration generator_function_declaration function_signature method_definition
    method_signature abstract_method_signature type_alias_declaration enum_declaration variable_declarator
    assignment_expression`),
  imports: list('import_statement'),
  hidden: /^(private |(static |async |get |set )*#)/,
};

const syntaxes: Record<string, Omit<Syntax, 'grammar'>> = {
  typescript: script,
  tsx: script,
  javascript: script,
  python: {
    family: 'python',
    containers: list('class_definition'),
    leaves: list('function_definition assignment'),
    imports: list('import_statement import_from_statement'),
    hidden: /^((async )?def |class )?_(?!_init__)/,
  },
  go: {
    family: 'go',
    containers: [],
    leaves: list('function_declaration method_declaration type_spec type_alias const_spec var_spec'),
    imports: list('import_declaration'),
    sharedFolder: true,
    hidden: /^(?:(?:type|var|const|func(?: \(.*?\))?) |(?!(?:type|var|const|func) ))[a-z_]|^func \(\w+ \*?[a-z]/,
  },
  rust: {
    family: 'rust',
    containers: list('impl_item trait_item mod_item'),
    leaves: list(`function_item function_signature_item struct_item enum_item union_item type_item const_item
      static_item macro_definition`),
    imports: list('use_declaration'),
    hidden: /^(async |unsafe )*(fn|struct|enum|type|const|static|mod) /,
  },
  java: {
    family: 'java',
    containers: list(`class_declaration interface_declaration enum_declaration record_declaration
      annotation_type_declaration`),
    leaves: list('method_declaration constructor_declaration'),
    imports: list('import_declaration'),
    sharedFolder: true,
    hidden: /\bprivate /,
  },
  cpp: {
    family: 'c',
    containers: list('class_specifier struct_specifier union_specifier'),
    leaves: list(
      'function_definition function_declarator enum_specifier type_definition alias_declaration preproc_function_def',
    ),
    imports: list('preproc_include'),
    hidden: /^static (?!inline)/,
  },
  'c-sharp': {
    family: 'c-sharp',
    containers: list('class_declaration interface_declaration struct_declaration record_declaration'),
    leaves: list(
      'method_declaration constructor_declaration property_declaration enum_declaration delegate_declaration',
    ),
    imports: list('using_directive'),
    sharedFolder: true,
    hidden: /\bprivate (?!set)/,
  },
  ruby: {
    family: 'ruby',
    containers: list('class module'),
    leaves: list('method singleton_method'),
    imports: [],
    sharedFolder: true,
    hidden: /^(private |def _)/,
  },
  php: {
    family: 'php',
    containers: list('class_declaration interface_declaration trait_declaration enum_declaration'),
    leaves: list('function_definition method_declaration'),
    imports: list('namespace_use_declaration'),
    sharedFolder: true,
    hidden: /\bprivate /,
  },
};

/** How a file is read, if it is in a language that is mapped. C is read as C++. */
export function syntaxFor(file: string): Syntax | undefined {
  const grammar = /^\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$/i.test(path.extname(file)) ? 'cpp' : (grammarFor(file) ?? '');
  const syntax = syntaxes[grammar];
  return syntax && { grammar, ...syntax };
}
