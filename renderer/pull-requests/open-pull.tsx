// The checks and the review of a pull request that is open.
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ForgeCheck } from '../../src/protocol/forge.ts';
import type { PlacedThread, PullRequestView } from '../../src/protocol/pull-requests.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { showDiff } from '../changes/show-diff.tsx';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { showModal } from '../modal/modal.tsx';
import { draftKey, useView } from '../state/view.ts';
import { ForgeLink } from './forge-link.tsx';
import { HandOverButton } from './hand-over.tsx';
import { MergeQuestion } from './merge-question.tsx';
import { replyOwner, Thread } from './thread.tsx';

interface Props {
  sessionId?: string;
  view: PullRequestView;
}

interface GroupProps {
  dot: string;
  text: string;
  action?: ReactNode;
  startsOpen?: boolean;
  children: ReactNode;
}

function Group({ dot, text, action, startsOpen = false, children }: GroupProps) {
  const [open, setOpen] = useState(startsOpen);
  return (
    <li>
      <div className="row pull-line">
        <button type="button" className="row grow" aria-expanded={open} onClick={() => setOpen(!open)}>
          <span className={`dot ${dot}`} />
          <span className="clip">{text}</span>
          <ChevronRight className="dim" />
        </button>
        {action}
      </div>
      {open && <div className="stack pull-details">{children}</div>}
    </li>
  );
}

const checkGroups: [ForgeCheck['status'], string][] = [
  ['running', 'running'],
  ['passed', 'done'],
  ['skipped', ''],
];

function Checks({ sessionId, view: { pull, checks } }: Props) {
  const having = (wanted: ForgeCheck['status']) => checks.filter(({ status }) => status === wanted);
  return (
    <>
      {having('failed').map(({ id, name, url, description }) => (
        <li key={id} className="row pull-line" title={description}>
          <span className="dot failed" />
          <span className="grow">
            Check “<ForgeLink url={url}>{name}</ForgeLink>” failed
          </span>
          <HandOverButton label="Ask to fix" sessionId={sessionId} number={pull.number} what={{ checkId: id }} />
        </li>
      ))}
      {checkGroups
        .filter(([status]) => having(status).length > 0)
        .map(([status, dot]) => (
          <Group key={status} dot={dot} text={`${counted(having(status).length, 'check')} ${status}`}>
            {having(status).map(({ id, name, url }) => (
              <ForgeLink key={id} className="clip" url={url}>
                {name}
              </ForgeLink>
            ))}
          </Group>
        ))}
    </>
  );
}

function Place({ thread: { place, path, removed } }: { thread: PlacedThread }) {
  if (!place) return path && <code>{path}</code>;
  return (
    <LinkButton
      className="mono pull-place"
      onClick={() => showDiff({ choice: 'branch', path: place.path, line: place.line, removed })}
    >
      {place.path}
      {place.line && `:${place.line}`}
    </LinkButton>
  );
}

function Threads({ sessionId, view: { pull, threads } }: Props) {
  const { number } = pull;
  const group = (dot: string, text: (count: number) => string, members: PlacedThread[], sendable = false) =>
    members.length > 0 && (
      <Group
        dot={dot}
        text={text(members.length)}
        startsOpen={members.some((thread) => useView.getState()[draftKey(replyOwner(number, thread))])}
        action={
          sendable && (
            <HandOverButton
              label="Send to agent"
              {...{ sessionId, number }}
              what={{ threadIds: members.map(({ id }) => id) }}
            />
          )
        }
      >
        {members.map((thread) => (
          <div key={thread.id} className="stack pull-placed">
            <Place thread={thread} />
            <Thread {...{ sessionId, number, thread }} />
          </div>
        ))}
      </Group>
    );
  const approvals = threads.filter(({ verdict, resolved }) => verdict === 'approved' && !resolved);
  const having = (wanted: PlacedThread['standing']) =>
    threads.filter((thread) => thread.standing === wanted && !approvals.includes(thread));
  return (
    <>
      {group('waiting', (count) => counted(count, 'open review comment'), having('open'), true)}
      {group('', (count) => `${counted(count, 'comment')} answered`, having('answered'))}
      {group('', (count) => `${counted(count, 'comment')} resolved`, having('resolved'))}
      {group('done', (count) => counted(count, 'approval'), approvals)}
    </>
  );
}

export function OpenPull(props: Props) {
  const { pull, checks, local } = props.view;
  const ofChecks = checks.length > 0 ? ' The checks are of the last push.' : '';
  return (
    <>
      <ul className="plain-list">
        <Checks {...props} />
        <Threads {...props} />
        {pull.mergeable === false && !pull.draft && (
          <li className="row pull-line">
            <span className="dot failed" />
            Conflicts with {pull.base}
          </li>
        )}
      </ul>
      {checks.length === 0 && <p className="dim">No checks have reported.</p>}
      {Boolean(local.ahead) && (
        <p className="asking">
          {counted(local.ahead ?? 0, 'local commit')} not pushed.{ofChecks}
        </p>
      )}
      {local.behind && <p className="asking">It has commits that this folder lacks. Pull to get them.</p>}
      <div className="row pull-actions">
        <Button needs="pull.merge" onClick={() => showModal(<MergeQuestion sessionId={props.sessionId} pull={pull} />)}>
          Merge…
        </Button>
      </div>
    </>
  );
}
