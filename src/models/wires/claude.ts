// What a Claude model can do follows from its version, so a release newer than the catalogue works too.
import type { Effort } from '../../protocol/events/models.ts';

interface ClaudeAbilities {
  /** Thinking takes an effort. Before that it took a budget of tokens. */
  adaptive: boolean;
  /** The thinking type that turns reasoning off, where one does. */
  off?: 'disabled' | 'between_tools';
  /** It writes its notes between tool calls in thinking blocks. */
  progressNotes: boolean;
  efforts: Effort[];
}

/** Undefined for an id that is not of Claude 4 or later. */
export function claudeAbilities(id: string): ClaudeAbilities | undefined {
  const [, family, major, minor = 0] = /claude-([a-z]+)-(\d{1,2})(?:[-.](\d{1,2}))?(?!\d)/i.exec(id) ?? [];
  if (!family) return undefined;
  const since = (wantedMajor: number, wantedMinor: number) =>
    (Number(major) - wantedMajor || Number(minor) - wantedMinor) >= 0;
  const mainline = family === 'opus' || family === 'sonnet';
  const alwaysThinks = family === 'fable' || family === 'mythos' || (mainline ? since(5, 5) : since(5, 6));
  const betweenTools = family === 'sonnet' && since(5, 5) && !since(5, 6);
  const off = betweenTools ? 'between_tools' : alwaysThinks ? undefined : 'disabled';
  const efforts: (Effort | false)[] = [
    off !== undefined && 'none',
    'low',
    'medium',
    'high',
    since(4, 7) && 'xhigh',
    since(4, 6) && 'max',
  ];
  return {
    adaptive: since(4, 6),
    off,
    progressNotes: family === 'fable' || (family === 'mythos' && since(5, 1)) || (mainline && since(5, 5)),
    efforts: efforts.filter((effort) => effort !== false),
  };
}
