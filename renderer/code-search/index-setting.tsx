import { extentOf, workOf } from '../../src/protocol/text/code-hits.ts';
import { Button } from '../controls/buttons.tsx';
import { SettingRow } from '../settings/setting-rows.tsx';
import { call } from '../state/bridge.ts';
import { useProject } from '../state/project.ts';
import { useSession } from '../state/session.ts';
import { useAction } from '../state/use-action.ts';
import { refresh } from '../state/use-engine-query.ts';
import { IndexProgress } from './code-note.tsx';
import { useIndexStatus } from './index-status.ts';
import { useModelStatus } from './model-offer.tsx';

/** What the index of the open session's folder holds, and the button that builds it. */
export function IndexSetting() {
  const hasProject = useProject(({ project }) => Boolean(project));
  const isWorktree = useSession(({ state }) => Boolean(state.worktree));
  const { value: status, problem: unread } = useIndexStatus(hasProject);
  // A model that is not set up is the business of the rows above.
  const isSetUp = useModelStatus().value?.state === 'ready';
  const { busy, problem, run } = useAction();
  if (!status && !unread) return null;
  const work = status && workOf(status);
  const isEmpty = !status?.files;
  const build = (afresh: boolean) =>
    run(() =>
      call('code.build', { sessionId: useSession.getState().id, afresh }).finally(() => refresh('code.status')),
    );
  const isBehind = isSetUp && status && status.embedded < status.chunks;
  return (
    <SettingRow
      label={isWorktree ? 'This worktree’s index' : 'This project’s index'}
      hint={
        isEmpty ? 'Nothing is indexed yet. The first search does that.' : `${extentOf(status)}. ${status.bounded ?? ''}`
      }
      problem={problem?.message ?? unread ?? (isSetUp ? status?.modelProblem : undefined)}
    >
      {work ? (
        <small className="row dim code-index-work">
          <IndexProgress {...work} />
        </small>
      ) : (
        <Button needs="code.build" disabled={busy} onClick={() => build(!isEmpty && !isBehind)}>
          {isEmpty ? 'Build now' : isBehind ? 'Finish' : 'Rebuild'}
        </Button>
      )}
    </SettingRow>
  );
}
