/** A command after `!` in backticks, or in a block fenced with ```!. */
const inline = /(?<!\S)!`([^`\n]+)`|^```![ \t]*\n([\s\S]*?)\n```[ \t]*$/gm;

export interface TemplatePiece {
  text: string;
  /** `text` is a command, whose output takes its place. */
  shell: boolean;
}

export function piecesOf(template: string): TemplatePiece[] {
  const pieces: TemplatePiece[] = [];
  let from = 0;
  for (const { 0: whole, 1: short, 2: block = '', index } of template.matchAll(inline)) {
    pieces.push({ text: template.slice(from, index), shell: false }, { text: short ?? block, shell: true });
    from = index + whole.length;
  }
  return [...pieces, { text: template.slice(from), shell: false }];
}

export const inlineCommands = (template: string): string[] =>
  piecesOf(template.replace(/\r\n?/g, '\n')).flatMap(({ text, shell }) => (shell ? [text] : []));
