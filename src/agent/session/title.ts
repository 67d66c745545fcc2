const longestTitle = 60;

/** The beginning of a session's first message. */
export function titleFrom(text: string): string {
  const [firstLine = ''] = text.trim().split('\n', 1);
  const letters = [...firstLine.replace(/^#+ /, '').replace(/\s+/g, ' ').trim()];
  if (letters.length <= longestTitle) return letters.join('');
  const kept = letters.slice(0, longestTitle - 1).join('');
  return `${kept.trimEnd()}…`;
}

const mostWords = 10;
const talk = /^(I|I['’]\w+|sorry|sure|okay|certainly|unfortunately|here is|here['’]s)[ ,!.]/i;

/** The title in a model's answer. Undefined when it has said something else. */
export function titleIn(answer: string): string | undefined {
  const title = answer
    .trim()
    .replace(/^(#+ |\**title:\**\s*)/i, '')
    .replace(/^["'“«*]+(.*?)["'”»*]+\.?$/, '$1')
    .replace(/[.。]$/, '');
  const fits = [...title].length <= longestTitle && title.split(' ').length <= mostWords;
  const plain = /\p{L}/u.test(title) && !/[\p{Cc}\p{Bidi_Control}]|^[<{[]|```|[:?]$/u.test(title);
  return fits && plain && !talk.test(title) ? title : undefined;
}
