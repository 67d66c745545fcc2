import { useState } from 'react';
import type { Revision } from '../../src/protocol/events/summary.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { dollars, tokens } from '../controls/figures.ts';
import { TextSheet } from '../side-panel/text-sheet.tsx';
import { useEngineQuery } from '../state/use-engine-query.ts';

const authors = { model: 'the model', user: 'you', code: 'Sightline, with no model' };
const causes = { limit: 'Written to make room', command: 'Compacted', update: 'Brought up to date', edit: 'Edited' };
const when = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });

function ReplacedSheet({ sessionId, revision, onClose }: { sessionId: string; revision: number; onClose(): void }) {
  const { value, problem } = useEngineQuery('summary.replaced', { sessionId, revision });
  return (
    <TextSheet title={`What revision ${revision} replaced`} text={value} problem={problem} onClose={onClose}>
      <p className="dim">Long outputs are shortened here. The agent can still recall all of it.</p>
    </TextSheet>
  );
}

interface HistoryProps {
  sessionId: string;
  revisions: Revision[];
  shown: number;
  onShow(number: number): void;
}

export function History({ sessionId, revisions, shown, onShow }: HistoryProps) {
  const [opened, setOpened] = useState<number>();
  return (
    <>
      <ol className="plain-list revisions" aria-label="Revisions">
        {revisions.toReversed().map(({ number, at, author, cause, focus, cost, replaced }) => (
          <li key={number}>
            <button type="button" className="list-item" aria-current={number === shown} onClick={() => onShow(number)}>
              {number}. {causes[cause]} by {authors[author]}
              <small className="dim">
                {when.format(at)}
                {cost !== undefined && ` · ${dollars(cost)}`}
                {focus && ` · focus: ${focus}`}
              </small>
            </button>
            {replaced && (
              <LinkButton onClick={() => setOpened(number)}>
                What it replaced ({tokens(replaced.tokens)} tokens)
              </LinkButton>
            )}
          </li>
        ))}
      </ol>
      {opened && <ReplacedSheet sessionId={sessionId} revision={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
