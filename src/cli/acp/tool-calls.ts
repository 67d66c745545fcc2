// Our calls and their results in the protocol's terms.

import path from 'node:path';
import type { ToolCall, ToolCallContent, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { FileDiff } from '../../protocol/events/diff.ts';
import type { EventOf } from '../../protocol/events/events.ts';
import { fenced } from '../../protocol/text/fences.ts';
import { patchPaths } from '../../protocol/text/patch-paths.ts';
import { toolFacts } from '../../protocol/tools.ts';

export const textContent = (text: string): ToolCallContent => ({ type: 'content', content: { type: 'text', text } });

/** Makes one item for each hunk, because the ledger holds diffs and not whole files. */
export function diffContent(diffs: FileDiff[], root: string): ToolCallContent[] {
  return diffs.flatMap((diff) =>
    diff.hunks.map(({ lines }): ToolCallContent => {
      const side = (sign: string) =>
        lines
          .map((line, index) => ({ line, end: lines[index + 1]?.startsWith('\\') ? '' : '\n' }))
          .flatMap(({ line, end }) => (line[0] === ' ' || line[0] === sign ? line.slice(1) + end : []))
          .join('');
      const oldText = diff.change === 'added' ? null : side('-');
      return { type: 'diff', path: path.resolve(root, diff.path), oldText, newText: side('+') };
    }),
  );
}

export function toolCall({ callId, tool, args, narration }: EventOf<'tool.called'>, root: string): ToolCall {
  const files = typeof args.patch === 'string' ? patchPaths(args.patch) : [args.path];
  const line = typeof args.offset === 'number' && args.offset > 0 ? args.offset : undefined;
  return {
    toolCallId: callId,
    title: narration.text,
    kind: toolFacts(tool).kind,
    status: 'pending',
    locations: files.flatMap((file) => (typeof file === 'string' ? { path: path.resolve(root, file), line } : [])),
    rawInput: args,
  };
}

export function toolResult(result: EventOf<'tool.finished'>, subject: string, root: string): ToolCallUpdate {
  const { callId, tool, status, outcome, output, exitCode, diffs = [] } = result;
  const changes = diffContent(diffs, root);
  const facts = textContent(fenced(`${tool} ${subject} → ${outcome}\n\n${output.trimEnd()}`));
  return {
    toolCallId: callId,
    status: status === 'ok' && !exitCode ? 'completed' : 'failed',
    content: changes.length > 0 ? changes : [facts],
    ...(diffs.length > 0 && {
      locations: diffs.map((diff) => ({ path: path.resolve(root, diff.path), line: diff.hunks[0]?.newStart })),
    }),
    rawOutput: { status, outcome, exitCode },
  };
}
