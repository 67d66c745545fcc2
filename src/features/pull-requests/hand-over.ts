// Hands a failed check or review comments to the agent. The message holds only our own words, and the forge's are attached.
import { attachForgeText } from '../../agent/messages/forge-text.ts';
import { prompt } from '../../platform/prompt-files.ts';
import { Problem } from '../../protocol/problem.ts';
import type { PlacedThread } from '../../protocol/pull-requests.ts';
import type { KnownPull } from './known-pulls.ts';
import { type LocalBranch, workBeyond } from './local-branch.ts';
import { forgeOf, viewOf } from './reading.ts';

const quotedLines = 6;

export async function handOverCheck(branch: LocalBranch, { pull, checks }: KnownPull, checkId: string) {
  const check = checks.find(({ id }) => id === checkId);
  if (!check) throw new Problem('pull.check-gone', 'That check has been run again or replaced. Look at it again.');
  const told = await (await forgeOf(branch)).log(pull, checkId);
  const log = told === check.description ? undefined : told;
  const { ahead, uncommitted } = await workBeyond(branch, pull.head);
  const attachment = await attachForgeText(branch.workdir, {
    name: log ? 'Log of a failed check' : 'Report of a failed check',
    caption: check.name,
    text: prompt('pull-requests', 'check', { ...check, log }),
    keep: 'end',
  });
  const values = { number: pull.number, log: Boolean(log), moved: ahead !== 0 || uncommitted.length > 0 };
  return { text: prompt('pull-requests', 'fix-check', values), attachments: [attachment] };
}

const threadText = ({ path, place, removed, hunk, verdict, comments }: PlacedThread) =>
  prompt('pull-requests', 'thread', {
    path: place?.path ?? path,
    line: place?.line,
    edited: place?.edited,
    removed,
    asksForChanges: verdict === 'changes-requested',
    hunk: hunk?.trimEnd().split('\n').slice(-quotedLines).join('\n'),
    comments,
  });

export async function handOverThreads(branch: LocalBranch, known: KnownPull, ids: string[]) {
  const threads = (await viewOf(branch, known)).threads.filter(({ id }) => ids.includes(id));
  if (threads.length === 0) throw new Problem('pull.thread-gone', 'Those comments have been deleted.');
  const text = threads.map(threadText).join('\n\n');
  const attachment = await attachForgeText(branch.workdir, { name: 'Review comments', text });
  return { text: prompt('pull-requests', 'address', { number: known.pull.number }), attachments: [attachment] };
}

/** What begins the paragraph that the agent is asked to write on each comment: a path and line, or "General". */
const label = /^(?:[-*] |\d+\. )?[*`]*(?:(\S+?):(\d+)(?:-\d+)?|General(?=[*`]*:))[*`]*\s*[:—–-]?[*`]*\s+/;

/** It is the whole answer if no paragraph is about this place. */
export function replyFrom(answer: string, path?: string, line?: number): string {
  const aboutFile = answer.split(/\n\s*\n|\n(?=[-*] |\d+\. )/).flatMap((paragraph) => {
    const found = label.exec(paragraph);
    return found && found[1] === path ? { line: Number(found[2]), text: paragraph.slice(found[0].length) } : [];
  });
  const aboutLine = aboutFile.filter((one) => one.line === line);
  return (aboutLine.length > 0 ? aboutLine : aboutFile).map(({ text }) => text).join('\n\n') || answer;
}
