import { useMemo, useState } from 'react';
import { type Revision, summaryHeadings } from '../../src/protocol/events/summary.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { call } from '../state/bridge.ts';
import { remember, useView } from '../state/view.ts';
import { History } from './history.tsx';
import { compare, SummaryDocument } from './summary-document.tsx';
import { TextForm } from './text-form.tsx';

const outline = summaryHeadings.map((heading) => `## ${heading}\n`).join('\n');

/** Shows the summary's latest revision, an earlier one from the history, or the user's unsaved edit. */
export function Revisions({ sessionId, revisions }: { sessionId: string; revisions: Revision[] }) {
  const key = `summary:${sessionId}` as const;
  const edit = useView((view) => view[key]);
  const [historyOpen, setHistoryOpen] = useState(false);
  const [earlier, setEarlier] = useState<number>();
  const [withRemoved, setWithRemoved] = useState(false);
  const latest = revisions.length;
  const shown = historyOpen && earlier && earlier < latest ? earlier : latest;
  const [text, previous] = [revisions[shown - 1]?.text, revisions[shown - 2]?.text];
  const blocks = useMemo(() => compare(text ?? '', previous), [text, previous]);
  const removed = blocks.filter(({ change }) => change === 'removed').length;
  const document = <SummaryDocument blocks={blocks.filter(({ change }) => withRemoved || change !== 'removed')} />;

  if (edit) {
    const overtaken = latest > edit.from;
    const save = async () => {
      await call('summary.edit', { sessionId, text: edit.text });
      setEarlier(undefined);
    };
    return (
      <>
        <h2 className="caption">Your version</h2>
        <TextForm
          long
          label="Summary text"
          hint="The model gets your version from its next step on."
          action="Save"
          text={edit.text}
          stored={revisions[edit.from - 1]?.text ?? outline}
          maxLength={40_000}
          onChange={(text) => remember(key, { ...edit, text })}
          save={save}
          onClose={() => remember(key, undefined)}
        />
        {overtaken && (
          <>
            <Callout
              level="warning"
              text={`Revision ${latest} arrived while you were editing. Saving replaces it, so copy what you want to keep from below.`}
            />
            <SummaryDocument
              blocks={compare(revisions.at(-1)?.text ?? '', revisions[edit.from - 1]?.text).filter(
                ({ change }) => change !== 'removed',
              )}
            />
          </>
        )}
      </>
    );
  }
  return (
    <>
      <div className="row panel-bar summary-bar">
        <span className="grow dim">
          {text ? `Revision ${shown} of ${latest}` : 'No summary yet'}
          {blocks.some(({ change }) => change === 'added') && ' · additions marked'}
        </span>
        {text && (
          <LinkButton aria-expanded={historyOpen} onClick={() => setHistoryOpen(!historyOpen)}>
            History
          </LinkButton>
        )}
        <LinkButton onClick={() => remember(key, { text: text ?? outline, from: latest })}>
          {text ? 'Edit' : 'Write one'}
        </LinkButton>
      </div>
      {historyOpen && (
        <History
          sessionId={sessionId}
          revisions={revisions}
          shown={shown}
          onShow={(number) => setEarlier(number < latest ? number : undefined)}
        />
      )}
      {revisions[shown - 1]?.carried?.ahead && (
        <Callout
          level="info"
          text="Your version was kept when the conversation went back. It may tell of later work."
        />
      )}
      {text && document}
      {removed > 0 && (
        <div className="row panel-bar">
          <LinkButton onClick={() => setWithRemoved(!withRemoved)}>
            {withRemoved ? 'Hide' : 'Show'} what this revision removed ({removed})
          </LinkButton>
        </div>
      )}
    </>
  );
}
