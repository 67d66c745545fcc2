import './pull-requests.css';
import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { type ForgeStanding, newRequestUrl } from '../../src/protocol/forge.ts';
import type { BranchPull } from '../../src/protocol/pull-requests.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { showBeside } from '../beside/beside.ts';
import { Button, IconButton } from '../controls/buttons.tsx';
import { ErrorText } from '../controls/callout.tsx';
import { age } from '../controls/figures.ts';
import { useClock } from '../controls/use-clock.ts';
import { ForgeSignIn } from '../forges/forge-sign-in.tsx';
import { onFocus, onStale, useEngineQuery } from '../state/use-engine-query.ts';
import { AfterMerge } from './after-merge.tsx';
import { DraftForm, draftKind } from './draft-form.tsx';
import { ForgeLink } from './forge-link.tsx';
import { OpenPull } from './open-pull.tsx';
import { useBranchPull, usePolling } from './state.ts';

function Section({
  heading = 'Pull request',
  tools,
  children,
}: {
  heading?: string;
  tools?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section className="stack pull-section" aria-label="Pull request">
      <div className="row">
        <h3 className="caption flush grow">{heading}</h3>
        {tools}
      </div>
      {children}
    </section>
  );
}

const needsBranch = (branch: string) => <p className="dim">Create a branch to open a pull request into {branch}.</p>;

function Age({ readAt }: { readAt: number }) {
  const when = age(readAt, useClock(30_000));
  return `This is how it stood ${when === 'now' ? 'a moment ago' : /^\d+[mh]$/.test(when) ? `${when} ago` : `on ${when}`}. `;
}

interface BranchProps extends BranchPull {
  sessionId?: string;
  branch: string;
}

function OnForge({
  sessionId,
  branch,
  defaultBranch,
  removed,
  pushed,
  view,
  standing,
}: BranchProps & { standing: Extract<ForgeStanding, { state: 'ready' }> }) {
  const { busy, problem, read } = usePolling(sessionId, pushed, view);
  const { pull, local } = view ?? {};
  const showDraft = () => showBeside(draftKind, <DraftForm key={branch} {...{ sessionId, branch }} />);
  const offer = !removed && (
    <Button needs="pull.open" onClick={showDraft}>
      Open a pull request…
    </Button>
  );
  return (
    <Section
      heading={pull && `Pull request ${pull.number}${pull.draft && pull.state === 'open' ? ' · draft' : ''}`}
      tools={<IconButton small icon={RefreshCw} label="Refresh the pull request" disabled={busy} onClick={read} />}
    >
      {pull && (
        <ForgeLink className="clip pull-title" url={pull.url}>
          {pull.title}
        </ForgeLink>
      )}
      {problem && (
        <p className="asking" role="status">
          {view && <Age readAt={view.readAt} />}
          {problem.message}
        </p>
      )}
      {problem?.code === 'forge.signed-out' && <ForgeSignIn {...{ sessionId, standing }} onSignedIn={read} />}
      {!view && (branch === defaultBranch ? needsBranch(branch) : <div className="row">{offer}</div>)}
      {view?.pull.state === 'open' && <OpenPull sessionId={sessionId} view={view} />}
      {view && view.pull.state !== 'open' && (
        <>
          <p className="row pull-line">
            <span className={view.pull.state === 'merged' ? 'dot done' : 'dot'} />
            {view.pull.state === 'merged' ? `Merged into ${view.pull.base}` : 'Closed without merging'}
          </p>
          {Boolean(local?.ahead) && (
            <p className="asking">This branch has {counted(local?.ahead ?? 0, 'commit')} that it did not hold.</p>
          )}
          <div className="row pull-actions">
            {view.pull.state === 'merged' && !removed && <AfterMerge sessionId={sessionId} base={view.pull.base} />}
            {(view.pull.state === 'closed' || local?.ahead !== 0) && offer}
          </div>
        </>
      )}
    </Section>
  );
}

function ByHand({
  sessionId,
  standing,
  branch,
  defaultBranch = 'main',
  pushed,
}: BranchProps & { standing: Exclude<ForgeStanding, { state: 'no-remote' | 'ready' }> }) {
  const isUnknown = standing.state === 'other' && !standing.service;
  return (
    <Section>
      <ForgeSignIn {...{ sessionId, standing }} />
      {branch === defaultBranch ? (
        needsBranch(branch)
      ) : (
        <ForgeLink url={newRequestUrl(standing, branch, defaultBranch)}>
          {isUnknown ? 'Open the repository' : 'Open a request'} on {standing.repository.host}
        </ForgeLink>
      )}
      {branch !== defaultBranch && !pushed && <p className="dim">Push the branch first.</p>}
    </Section>
  );
}

export function PullRequestSection({ sessionId }: { sessionId?: string }) {
  const { value, problem } = useBranchPull(sessionId);
  const folder = { sessionId: value?.removed ? undefined : sessionId };
  const forge = useEngineQuery('forge.standing', folder, { refreshOn: [onStale, onFocus] });
  const standing = forge.value;
  if (standing?.state === 'no-remote') return null;
  if (forge.problem || (standing && problem))
    return (
      <Section>
        <ErrorText text={forge.problem ?? problem} />
      </Section>
    );
  if (!standing || !value?.branch) return null;
  const props = { ...value, sessionId, branch: value.branch };
  if (standing.state !== 'ready') return <ByHand {...props} standing={standing} />;
  return <OnForge key={`${sessionId} ${value.branch}`} {...props} standing={standing} />;
}
