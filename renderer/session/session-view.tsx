import './session.css';
import { Composer } from '../composer/composer.tsx';
import { Callout } from '../controls/callout.tsx';
import { NowLine } from '../now/now-line.tsx';
import { Queue } from '../now/queue.tsx';
import { useSession } from '../state/session.ts';
import { useSettings } from '../state/settings.ts';
import { Announcer } from '../transcript/announcer.tsx';
import { Transcript } from '../transcript/transcript.tsx';
import { Opening } from './opening.tsx';
import { SessionHeader } from './session-header.tsx';

export function SessionView() {
  const id = useSession((session) => session.id);
  const hasRows = useSession((session) => session.transcript.rows.length > 0);
  const turn = useSession((session) => session.state.turn);
  const problem = useSettings((state) => state.problem);
  return (
    <div className="session">
      <SessionHeader />
      {problem && (
        <div className="column session-banner">
          <Callout level="error" text={problem.message} />
        </div>
      )}
      {hasRows ? <Transcript key={id} /> : <div className="session-empty">{!id && <Opening />}</div>}
      <Announcer />
      <div className="column">
        {turn && <NowLine turn={turn} />}
        <Queue />
        <Composer />
      </div>
    </div>
  );
}
