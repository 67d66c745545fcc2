import { parseFlags } from '../platform/launch-options.ts';
import type { Memory, MemoryCard, MemoryList } from '../protocol/commands/memory.ts';
import type { EngineLink } from '../protocol/engine-link.ts';
import type { MemoryScope } from '../protocol/events/memory.ts';
import { Problem } from '../protocol/problem.ts';
import { causeWords, leftOutWords, scopeWords } from '../protocol/text/memory-words.ts';
import { memoryCommand } from './memory-hint.ts';
import { projectFlag } from './project-flag.ts';
import { print, printError } from './stdio.ts';
import { withLink } from './with-link.ts';

function entryOf({ id, text, source, caution, keptByMode, enforced, leftOut }: MemoryCard): string {
  const remarks = [
    source && `${causeWords[source.cause]}, in session ${source.sessionId}.`,
    caution,
    keptByMode && 'Full mode kept it without asking.',
    enforced && `Enforced${enforced.rules.length > 0 ? `: refuses ${enforced.rules.join(', ')}` : ''}.`,
    leftOut && leftOutWords[leftOut],
  ].filter(Boolean);
  const indent = `\n${' '.repeat(id.length + 4)}`;
  return `  ${id}  ${[...text.split('\n'), ...remarks.map((remark) => `· ${remark}`)].join(indent)}`;
}

function listing({ enabled, memories, folders, broken, room }: MemoryList, command: string): string {
  const groups = Object.groupBy(memories, ({ state, scope }) => (state === 'proposed' ? state : scope));
  const section = (title: string, group?: MemoryCard[]) => group && [title, ...group.map(entryOf)].join('\n');
  return [
    !enabled && 'Memory is switched off by the setting `memory`.',
    section(`Proposed. Answer with \`${command} keep ID\` or \`drop ID\`:`, groups.proposed),
    ...(['project', 'user'] as const).map((scope) =>
      section(`Kept ${scopeWords[scope]}, in ${folders[scope]}:`, groups[scope]),
    ),
    ...broken.map(({ problem }) => `! ${problem}`),
    memories.length === 0
      ? `Nothing is in memory. Add something with \`${command} add TEXT\`.`
      : enabled && `The model is given ${room.used} of at most ${room.most} characters.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** All the ids are looked up first, so that a wrong one changes nothing. */
async function named(link: EngineLink, ids: string[]): Promise<MemoryCard[]> {
  const { memories } = await link.call('memory.list', {});
  return [...new Set(ids)].map((id) => {
    const memory = memories.find((other) => other.id === id);
    if (!memory) throw new Problem('usage', `This project has no memory ${id}. \`sightline memory\` lists the ids.`);
    return memory;
  });
}

const kept = ({ id, scope, text }: Memory) => `Kept ${id} ${scopeWords[scope]}: ${text}`;

/** `sightline memory`: lists the project's and the user's memories, or keeps, drops, adds or deletes some. */
export async function memory(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, {
    json: { type: 'boolean' },
    everywhere: { type: 'boolean' },
    project: { type: 'string' },
  });
  const [action = 'list', ...words] = positionals;
  const takesWords = ['add', 'keep', 'drop', 'delete', 'restore'].includes(action);
  if (takesWords ? !words.join('').trim() : action !== 'list' || words.length > 0)
    throw new Problem('usage', 'Run `sightline memory`, alone or with add TEXT, or keep, drop, delete or restore ID.');
  if (values.everywhere && action !== 'add' && action !== 'keep')
    throw new Problem('usage', '--everywhere goes only with add and keep.');
  const scope: MemoryScope | undefined = values.everywhere ? 'user' : undefined;
  const command = `sightline memory${values.project ? projectFlag(values.project) : ''}`;
  const tell = (memory: Memory, line: string) => print(values.json ? JSON.stringify(memory) : line);

  await withLink({ root: values.project ?? process.cwd() }, async (link) => {
    if (action === 'list') {
      const list = await link.call('memory.list', {});
      return print(values.json ? JSON.stringify(list, null, 2) : listing(list, command));
    }
    if (action === 'add') {
      const added = await link.call('memory.add', { text: words.join(' '), scope: scope ?? 'project' });
      tell(added, kept(added));
    } else if (action === 'restore') {
      for (const id of words) {
        const restored = await link.call('memory.restore', { id });
        tell(restored, `Brought back ${id}: ${restored.text}`);
      }
    } else if (action === 'keep') {
      for (const { id } of await named(link, words)) {
        const memory = await link.call('memory.keep', { id, scope });
        tell(memory, kept(memory));
      }
    } else {
      for (const memory of await named(link, words)) {
        await link.call('memory.drop', { id: memory.id });
        const verb = memory.state === 'proposed' ? 'Dropped' : 'Deleted';
        tell(
          memory,
          `${verb} ${memory.id}: ${memory.text}\nUndo that with ${memoryCommand('restore', memory.id, values.project)}.`,
        );
      }
    }
    if (!(await link.call('memory.list', {})).enabled)
      printError('sightline: memory is switched off by the setting `memory`, so no model is given any.');
  });
  return 0;
}
