import { useState } from 'react';
import type { TurnAudit } from '../../src/protocol/audit.ts';
import type { FoundLog } from '../../src/protocol/commands/import-export.ts';
import { Problem } from '../../src/protocol/problem.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { AuditedLog } from '../audit/audited-log.ts';
import { Receipt } from '../audit/receipt.tsx';
import { Warnings } from '../audit/warning-view.tsx';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { ErrorText, LoadingOrError } from '../controls/callout.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { call } from '../state/bridge.ts';
import { useCentre } from '../state/centre.ts';
import { openSession } from '../state/session-list.ts';
import { useAction } from '../state/use-action.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';
import { openWarnings } from './log-totals.ts';

const pageSize = 20;

/** Importing a log again adds only what is new, so this also opens one that was imported before. */
async function importAndOpen(file: string): Promise<void> {
  const [report] = await call('import.run', { paths: [file] });
  if (!report?.sessionId) throw new Problem('import.failed', report?.message ?? 'The import was stopped.');
  // The user may have gone on to something else during a long import.
  if (useCentre.getState().shows === 'other-agents') openSession(report.sessionId);
}

function Turn({ turn, number }: { turn: TurnAudit; number: number }) {
  return (
    <section aria-label={`Turn ${number}`}>
      <h2 className="log-request">
        <span className="dim">Turn {number}</span> <ExactText text={turn.request} />
      </h2>
      <Warnings warnings={turn.warnings} />
      <Receipt turn={turn} />
    </section>
  );
}

/** The receipts and warnings of one log, which is audited again for them. */
export function LogTurns({ log: { file, standing } }: { log: FoundLog }) {
  const { value: turns, problem } = useEngineQuery('audit.log', { file });
  const importing = useAction();
  const [count, setCount] = useState(pageSize);
  if (!turns) return <LoadingOrError problem={problem} />;
  const worked = turns.map((turn, index) => ({ turn, number: index + 1 })).filter(({ turn }) => turn.worked);
  // A turn with a warning is never left for a later page.
  const shown = worked.filter(({ turn }, index) => index < count || openWarnings(turn) > 0);
  const idle = turns.length - worked.length;
  return (
    <div className="log-turns">
      <div className="row log-actions">
        <Button disabled={importing.busy} onClick={() => importing.run(() => importAndOpen(file))}>
          {importing.busy ? 'Importing…' : standing === 'imported' ? 'Open the session' : 'Import and open'}
        </Button>
        {idle > 0 && <small className="dim">Left out: {counted(idle, 'turn')} with no edit and no command</small>}
        <ErrorText text={importing.problem?.message} />
      </div>
      <AuditedLog value={file}>
        {shown.map((each) => (
          <Turn key={each.number} {...each} />
        ))}
      </AuditedLog>
      {shown.length < worked.length && (
        <LinkButton data-repeats onClick={() => setCount(count + pageSize)}>
          Show more turns ({worked.length - shown.length} left, with no warnings)
        </LinkButton>
      )}
    </div>
  );
}
