// A second model restates a failed or lazy edit. Its answer goes through the matcher like any other edit.
import { prompt } from '../../platform/prompt-files.ts';
import { Problem } from '../../protocol/problem.ts';
import { match } from '../../workspace/edits/analysis.ts';
import { splitLines } from '../../workspace/edits/lines.ts';
import { findPlaceholder } from '../../workspace/edits/placeholder.ts';
import type { ToolContext } from '../tool.ts';

const mostCharacters = 60_000;
const linesAround = 150;

type Repair = { text: string; replacements: string[] } | { failure: string };

export async function repairEdit(
  model: string,
  original: string,
  { path, request, old }: { path: string; request: string; old?: string[] },
  { consult, signal }: ToolContext,
): Promise<Repair> {
  const failed = (cause?: string) => ({ failure: prompt('files/repair', 'failed', { cause }) });
  const lines = splitLines(original);
  const middle =
    original.length > mostCharacters ? await match('nearestLine', original, old ?? splitLines(request)) : undefined;
  const shown = middle === undefined ? lines : lines.slice(Math.max(0, middle - linesAround), middle + linesAround);
  const file = shown.join('\n').slice(0, mostCharacters).toWellFormed();
  const question = {
    system: prompt('files/repair'),
    text: prompt('files/repair', 'question', { path, file, request }),
  };
  let answer: string;
  try {
    answer = await consult({ model, purpose: 'repair', ...question });
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof Problem) return failed(error.message);
    throw error;
  }

  let text = original;
  const replacements: string[] = [];
  for (const [, before = '', after = ''] of answer.matchAll(
    /<old_text>\n(.*?)<\/old_text>\s*<new_text>\n(.*?)<\/new_text>/gs,
  )) {
    const result = await match('replaceText', text, before, after);
    if (!result || 'refused' in result || findPlaceholder(original, after)) return failed();
    text = result.text;
    replacements.push(after.slice(0, 4000));
  }
  return text === original ? failed() : { text, replacements };
}
