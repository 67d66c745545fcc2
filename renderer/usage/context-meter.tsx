import './usage.css';
import { type ContextPart, type ContextView, contextParts } from '../../src/protocol/commands/context.ts';
import { tokens } from '../controls/figures.ts';
import { Figure, ShareBar, tint } from '../side-panel/panel-parts.tsx';
import { onEvents, onStale, useEngineQuery } from '../state/use-engine-query.ts';

const refreshOn = [
  onEvents(
    'user.message',
    'epoch.started',
    'model.replied',
    'tool.finished',
    'context.pruned',
    'context.compacted',
    'session.rewound',
  ),
  onStale,
];

export const useContextView = (sessionId: string) => useEngineQuery('context.read', { sessionId }, { refreshOn });

const shown: Record<ContextPart, { label: string; colour: string }> = {
  prompt: { label: 'System prompt', colour: 'var(--dim)' },
  tools: { label: 'Tool definitions', colour: 'color-mix(in srgb, var(--dim) 65%, var(--bg))' },
  instructions: { label: 'Instruction files', colour: 'var(--line-strong)' },
  notes: { label: 'Sightline’s notes', colour: 'color-mix(in srgb, var(--dim) 45%, var(--bg))' },
  summary: { label: 'Summary and pins', colour: tint(100) },
  messages: { label: 'Your messages', colour: tint(78) },
  replies: { label: 'The model’s replies', colour: tint(58) },
  results: { label: 'Tool output', colour: tint(38) },
};

type MeterProps = Required<Pick<ContextView, 'limits' | 'parts'>> & { detailed?: boolean };

/** Shows what fills the context window, with a tick at the point where compaction begins. */
export function ContextMeter({ limits: { window, trigger }, parts, detailed }: MeterProps) {
  const fixed = parts.prompt + parts.tools + parts.instructions + parts.notes;
  const recent = parts.messages + parts.replies + parts.results;
  const total = fixed + parts.summary + recent;
  const shares = contextParts.map((part) => ({ ...shown[part], size: parts[part] }));
  const used = `${tokens(total)} of ${tokens(window)}`;
  return (
    <>
      <div className="context-meter" title={`Room is made at ${tokens(trigger)} tokens`}>
        <ShareBar whole={window} parts={shares} />
        <span className="context-trigger" style={{ left: `${(100 * trigger) / window}%` }} />
      </div>
      {detailed ? (
        <>
          <p className="context-total">
            {used} tokens <span className="dim">· room is made at {tokens(trigger)}</span>
          </p>
          <details className="usage-more">
            <summary>What fills it</summary>
            <ShareBar whole={total} parts={shares} />
            <dl className="figures">
              {contextParts
                .filter((part) => parts[part] > 0)
                .map((part) => (
                  <Figure key={part} {...shown[part]}>
                    {tokens(parts[part])}
                  </Figure>
                ))}
            </dl>
          </details>
        </>
      ) : (
        <small className="dim context-line">
          {used}: prompt {tokens(fixed)}, summary {tokens(parts.summary)}, recent {tokens(recent)}
        </small>
      )}
    </>
  );
}
