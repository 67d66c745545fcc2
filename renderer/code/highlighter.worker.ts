// Compiling a grammar takes far longer than a frame, so code is coloured off the page's thread.
import { createBirpc } from 'birpc';
import { createCssVariablesTheme, createHighlighterCoreSync, type ThemedToken } from 'shiki/core';
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript';
import { grammarOf, languageOf } from './languages.ts';

/** The theme's colours are CSS variables, which code.css sets for light and dark. */
const theme = createCssVariablesTheme({ name: 'sightline', variablePrefix: '--code-' });
const highlighter = createHighlighterCoreSync({
  themes: [theme],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
});

/** Returns no lines for an unknown language. */
async function highlight(code: string, hint: string): Promise<ThemedToken[][]> {
  const lang = languageOf(hint);
  if (!lang) return [];
  if (!highlighter.getLoadedLanguages().includes(lang)) await highlighter.loadLanguage(grammarOf(lang));
  return highlighter.codeToTokensBase(code, {
    lang,
    theme: 'sightline',
    tokenizeMaxLineLength: 500,
    tokenizeTimeLimit: 5000,
  });
}

export type Highlighter = { highlight: typeof highlight };

createBirpc(
  { highlight },
  { post: (data) => postMessage(data), on: (hear) => addEventListener('message', ({ data }) => hear(data)) },
);
