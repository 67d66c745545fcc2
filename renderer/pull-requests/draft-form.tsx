import { counted, listed } from '../../src/protocol/text/figures.ts';
import { closeBeside, useBeside } from '../beside/beside.ts';
import { BesideFrame } from '../beside/beside-frame.tsx';
import { GitActivity } from '../branches/git-activity.tsx';
import { whenFilesChange } from '../changes/refresh.ts';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { Callout, LoadingOrError } from '../controls/callout.tsx';
import { askFirst } from '../modal/confirmation.tsx';
import { useNarrow } from '../narrow/screen.ts';
import { call } from '../state/bridge.ts';
import { useAction } from '../state/use-action.ts';
import { onEvents, onStale, refresh, useEngineQuery } from '../state/use-engine-query.ts';
import { useFormDraft } from '../state/view.ts';
import { ForgeLink } from './forge-link.tsx';
import { useBranchPull } from './state.ts';

export const draftKind = 'pull-request';

const whenFactsChange = [onStale, ...whenFilesChange, onEvents('warning.dismissed', 'receipt.changed')];

/** A field follows the facts until the user edits it. From then on it is stored with the branch, until it is posted. */
export function DraftForm({ sessionId, branch }: { sessionId?: string; branch: string }) {
  const [typedTitle, setTitle] = useFormDraft(`pull-title:${branch}`);
  const [typedBody, setBody] = useFormDraft(`pull-body:${branch}`);
  const [chosenBase, setBase] = useFormDraft(`pull-base:${branch}`);
  const [asDraft, setAsDraft] = useFormDraft(`pull-as-draft:${branch}`);
  const query = useEngineQuery(
    'pull.draft',
    { sessionId, base: chosenBase },
    { refreshOn: whenFactsChange, keepPrevious: true },
  );
  const pull = useBranchPull(sessionId).value?.view?.pull;
  const { run, busy, problem } = useAction();
  // As a sheet, the form covers the places where git's questions show.
  const isSheet = useNarrow();
  const draft = query.value;
  // A remote named `upstream` decides where the text is posted, and the agent may have added one.
  const target = draft ? ` to ${draft.to.split('/').slice(-2).join('/')}` : '';
  const frame = { label: 'New pull request', title: `Pull request from ${branch}${target}` };
  if (draft?.branch !== branch) {
    const switched =
      draft && `The folder is on ${draft.branch} now. Switch back to ${branch} to go on with this draft.`;
    return (
      <BesideFrame {...frame}>
        <div className="pull-draft">
          <LoadingOrError problem={switched ?? query.problem} />
        </div>
      </BesideFrame>
    );
  }

  const { to, head, base, bases, commits, mustPush, uncommitted } = draft;
  const [title, body] = [typedTitle ?? draft.title, typedBody ?? draft.body];
  const existing = pull?.state === 'open' && !busy ? pull : undefined;
  const open = async () => {
    const request = { sessionId, to, branch, head, base, title, body, draft: Boolean(asDraft) };
    const { existed } = await call('pull.open', request).catch((error) => {
      refresh('pull.draft');
      throw error;
    });
    if (existed) return;
    if (useBeside.getState().kind === draftKind) closeBeside();
    for (const set of [setTitle, setBody, setBase, setAsDraft]) set(undefined);
  };
  const draftAgain = () =>
    askFirst({
      title: 'Draft it again?',
      verb: 'Draft again',
      says: 'Your edits to the title and the description are lost.',
      act: () => [setTitle(undefined), setBody(undefined)],
    });
  const isEdited = title !== draft.title || body !== draft.body;
  return (
    <BesideFrame {...frame} tools={isEdited && <LinkButton onClick={draftAgain}>Draft again</LinkButton>}>
      <div className="pull-draft">
        <input
          className="field"
          aria-label="Title"
          maxLength={250}
          readOnly={busy}
          value={title}
          onChange={(event) => setTitle(event.target.value)}
        />
        <textarea
          className="field"
          aria-label="Description"
          placeholder="Say what changed, and why"
          readOnly={busy}
          value={body}
          onChange={(event) => setBody(event.target.value)}
        />
        {uncommitted.length > 0 && (
          <Callout level="warning" text={`The uncommitted changes in ${listed(uncommitted)} will not be in it.`} />
        )}
        {commits === 0 && (
          <Callout level="warning" text={`${branch} has no commit that ${base} lacks. Commit first.`} />
        )}
        {existing && (
          <Callout level="info" text="This branch has an open pull request already, so this text was not posted.">
            <ForgeLink url={existing.url}>Pull request {existing.number}</ForgeLink>
          </Callout>
        )}
        {(problem ?? query.problem) && <Callout level="error" text={problem?.message ?? query.problem ?? ''} />}
        {busy && isSheet && <GitActivity sessionId={sessionId} place="changes" />}
        <div className="row pull-actions">
          <label className="row">
            {counted(commits, 'commit')} into
            <select className="field" aria-label="Base" value={base} onChange={(event) => setBase(event.target.value)}>
              {bases.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
          <label className="row grow figure">
            <input
              type="checkbox"
              checked={Boolean(asDraft)}
              onChange={(event) => setAsDraft(event.target.checked ? 'yes' : undefined)}
            />
            As a draft
          </label>
          <Button
            primary
            disabled={busy || commits === 0 || !title.trim() || Boolean(existing)}
            onClick={() => run(open)}
          >
            {busy ? 'Opening…' : mustPush ? 'Push and open pull request' : 'Open pull request'}
          </Button>
        </div>
      </div>
    </BesideFrame>
  );
}
