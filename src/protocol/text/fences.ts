// Markdown code that holds any text, whatever backticks are in it.
function ticks(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

export const fenced = (text: string, language = ''): string =>
  `${ticks(text, 3)}${language}\n${text}\n${ticks(text, 3)}`;

export const code = (text: string): string =>
  text.includes('`') ? `${ticks(text, 1)} ${text} ${ticks(text, 1)}` : `\`${text}\``;
