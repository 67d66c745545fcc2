// What language servers found: the receipt's line, and the mark on the call that caused an error.
import { use, useState } from 'react';
import type { CodeErrors } from '../../src/protocol/audit.ts';
import { checkLabels } from '../../src/protocol/text/check-words.ts';
import {
  errorText,
  errorVerdict,
  newErrors,
  serverNames,
  uncheckedLines,
} from '../../src/protocol/text/error-words.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { Button } from '../controls/buttons.tsx';
import { ErrorText } from '../controls/callout.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { useAction } from '../state/use-action.ts';
import { AuditedLog } from './audited-log.ts';
import { Folded } from './folded.tsx';
import { Line } from './receipt-line.tsx';
import { useAudits } from './turn-audits.ts';
import { PathLink } from './warning-view.tsx';

/** With `continues`, it stands under the line of a type checker that the agent ran, and shares its label. */
export function ErrorsLine({ from, found, continues }: { from: number; found: CodeErrors; continues?: boolean }) {
  const { count, errors, servers, checked } = found;
  const sessionId = useSession((session) => session.id) ?? '';
  const readOnly = use(AuditedLog) !== undefined;
  const { busy, problem, run } = useAction();
  const [asked, setAsked] = useState(false);
  const verdict = errorVerdict(found);
  const ask = count > 0 && !readOnly && (
    <Button
      needs="errors.tell"
      disabled={busy}
      title="Sends these errors to the agent"
      onClick={() => run(() => call('errors.tell', { sessionId, from }).then(() => setAsked(true)))}
    >
      {asked ? 'Ask again' : 'Ask to fix'}
    </Button>
  );
  return (
    <Line label={checkLabels.types} action={ask} continues={continues}>
      {verdict && (
        <p>
          <span className={count > 0 ? 'bad' : undefined} title={checked.join(', ')}>
            <ExactText text={verdict} />
          </span>
          {servers.length > 0 && <span className="dim"> · {serverNames(found)}</span>}
        </p>
      )}
      {count > 0 && (
        <Folded id={`${from}:errors`} items={errors}>
          {(error) => (
            <span className="receipt-error" title={errorText(error)}>
              <PathLink path={error.path} line={error.line} />{' '}
              <span className="dim">
                <ExactText text={errorText(error)} />
              </span>
            </span>
          )}
        </Folded>
      )}
      {count > errors.length && <p className="dim">Only the first {errors.length} are listed.</p>}
      {uncheckedLines(found).map((text) => (
        <p key={text} className="asking">
          <ExactText text={text} />
        </p>
      ))}
      <ErrorText text={problem?.message} />
    </Line>
  );
}

export function ErrorMark({ callId }: { callId: string }) {
  const mark = useAudits(({ errorMarks }) => errorMarks.get(callId));
  if (!mark) return null;
  const { caused, remaining } = mark;
  return (
    <small className={remaining > 0 ? 'facts-outcome bad' : 'facts-outcome'} title="As a language server found">
      {remaining > 0 ? newErrors(remaining) : `${counted(caused, 'error')}, since fixed`}
    </small>
  );
}
