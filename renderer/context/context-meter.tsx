import './context.css';
import { type ContextPart, type ContextView, contextParts } from '../../src/protocol/commands/context.ts';
import { tokens } from '../controls/figures.ts';
import { Figure, ShareBar, tint } from '../side-panel/panel-parts.tsx';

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
          <h3 className="caption">What fills it</h3>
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
        </>
      ) : (
        <small className="dim context-line">
          {used}: prompt {tokens(fixed)}, summary {tokens(parts.summary)}, recent {tokens(recent)}
        </small>
      )}
    </>
  );
}
