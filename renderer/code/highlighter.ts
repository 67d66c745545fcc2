import { createCssVariablesTheme, createHighlighterCoreSync, type ThemedToken } from 'shiki/core';
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript';
import { grammarOf, type Language } from './languages.ts';

/** Its colours are variables, set in code.css for both themes. */
const theme = createCssVariablesTheme({ name: 'sightline', variablePrefix: '--code-' });
const highlighter = createHighlighterCoreSync({
  themes: [theme],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
});

export async function highlight(code: string, lang: Language): Promise<ThemedToken[][]> {
  if (!highlighter.getLoadedLanguages().includes(lang)) await highlighter.loadLanguage(grammarOf(lang));
  return highlighter.codeToTokensBase(code, { lang, theme: 'sightline', tokenizeMaxLineLength: 500 });
}
