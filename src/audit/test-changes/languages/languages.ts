import { grammarFor } from '../../../platform/grammars.ts';
import { formerName } from '../test-files.ts';
import { csharp, java, php } from './annotated.ts';
import { cpp } from './cpp.ts';
import { go } from './go.ts';
import { javascript } from './javascript.ts';
import type { TestLanguage } from './language.ts';
import { python } from './python.ts';
import { ruby } from './ruby.ts';
import { rust } from './rust.ts';

const byGrammar: Record<string, TestLanguage> = {
  javascript,
  typescript: javascript,
  tsx: javascript,
  python,
  go,
  rust,
  java,
  ruby,
  'c-sharp': csharp,
  php,
  cpp,
};

export function languageOf(path: string): { grammar: string; language: TestLanguage } | undefined {
  const name = formerName(path);
  const grammar = /\.(cc|cpp|cxx)$/.test(name) ? 'cpp' : grammarFor(name);
  const language = grammar && byGrammar[grammar];
  return language ? { grammar, language } : undefined;
}
