import './held.css';
import { FileLock2 } from 'lucide-react';
import { useState } from 'react';
import type { HeldFile } from '../../src/protocol/commands/held-files.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { DiffView } from '../code/diff-view.tsx';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { Callout, ErrorText } from '../controls/callout.tsx';
import { ExactCode, ExactText } from '../controls/exact-text.tsx';
import { askFirst } from '../modal/confirmation.tsx';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { useAction } from '../state/use-action.ts';
import { onEvents, onFocus, onStale, useEngineQuery } from '../state/use-engine-query.ts';

const refreshOn = [onStale, onFocus, onEvents('notice', 'turn.ended')];
const mostNamed = 4;

const consequences: Record<HeldFile['reader'], string> = {
  agent: 'Sightline keeps to the earlier version until you accept.',
  terminal: 'Your own terminal may run this already.',
  git: 'Your own git may run this already. Sightline’s will not.',
};

const tokensOf = (files: HeldFile[]) => files.map(({ token }) => token);

function Restoring({ files }: { files: HeldFile[] }) {
  return (
    <>
      <ul className="plain-list">
        {files.map(({ token, diff }) => (
          <li key={token}>
            <ExactCode text={diff.path} />{' '}
            {diff.change === 'added' ? 'is removed.' : 'goes back to its earlier version.'}
          </li>
        ))}
      </ul>
      <p>What is there now is kept in the set-aside folder of Sightline’s data.</p>
    </>
  );
}

/** The protected files that wait for the user to see their diffs. It can be folded to a line, and work goes on meanwhile. */
export function HeldCard() {
  const sessionId = useSession((session) => session.id);
  const { value: files = [], problem: unreadable } = useEngineQuery('held.list', { sessionId }, { refreshOn });
  const [folded, setFolded] = useState(false);
  const { busy, problem, run } = useAction();
  if (unreadable) return <Callout level="warning" text={unreadable} />;
  if (files.length === 0) return null;

  const accept = (chosen: HeldFile[]) => () => run(() => call('held.accept', { sessionId, tokens: tokensOf(chosen) }));
  const restore = (chosen: HeldFile[]) => () =>
    askFirst({
      title: `Undo the change to ${counted(chosen.length, 'protected file')}?`,
      verb: 'Undo the change',
      says: <Restoring files={chosen} />,
      act: () => call('held.restore', { sessionId, tokens: tokensOf(chosen) }),
    });
  const names = files.slice(0, mostNamed).map(({ diff }) => diff.path);
  return (
    <section className="callout held" aria-label="Held files">
      <FileLock2 />
      <div className="grow">
        <div className="held-head">
          <p className="grow">
            <b>{counted(files.length, 'protected file')} changed while a command ran</b>
            {folded && (
              <span className="dim">
                <ExactText text={`: ${names.join(', ')}${files.length > mostNamed ? ', …' : ''}`} />
              </span>
            )}
          </p>
          <LinkButton aria-expanded={!folded} onClick={() => setFolded(!folded)}>
            {folded ? 'Review' : 'Later'}
          </LinkButton>
        </div>
        {!folded && (
          <ul>
            {files.map((file) => (
              <li key={file.token} aria-label={file.diff.path}>
                <DiffView diff={file.diff} subject="" />
                <div className="row">
                  <span className={file.reader === 'agent' ? 'grow dim' : 'grow held-runs'}>
                    {consequences[file.reader]}
                  </span>
                  <Button disabled={busy || !file.restorable} onClick={restore([file])}>
                    {file.diff.change === 'added' ? 'Remove' : 'Restore earlier version'}
                  </Button>
                  <Button disabled={busy} onClick={accept([file])}>
                    Accept
                  </Button>
                </div>
              </li>
            ))}
            {files.length > 1 && (
              <li className="row held-all">
                <Button disabled={busy} onClick={restore(files)}>
                  Restore all
                </Button>
                <Button disabled={busy} onClick={accept(files)}>
                  Accept all
                </Button>
              </li>
            )}
          </ul>
        )}
        <ErrorText text={problem?.message} />
      </div>
    </section>
  );
}
