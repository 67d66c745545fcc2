import type { MergeMethod, PullRequest } from '../../src/protocol/forge.ts';
import { Callout, LoadingOrError } from '../controls/callout.tsx';
import { Segments } from '../controls/choices.tsx';
import { Confirmation } from '../modal/confirmation.tsx';
import { call } from '../state/bridge.ts';
import { refresh, useEngineQuery } from '../state/use-engine-query.ts';
import { useDraft } from '../state/view.ts';
import { ForgeLink } from './forge-link.tsx';

const labels: Record<MergeMethod, string> = { merge: 'Merge commit', squash: 'Squash', rebase: 'Rebase' };

/** What it shows changes only after a refusal, so that the user merges what they have read. */
export function MergeQuestion({ sessionId, pull: { number, head: seen } }: { sessionId?: string; pull: PullRequest }) {
  const { value: preview, problem } = useEngineQuery('pull.previewMerge', { sessionId, number, seen });
  const [lastUsed, choose] = useDraft('merge-method');
  const { pull, methods = [], cautions = [], obstacle } = preview ?? {};
  const method = methods.find((one) => one === lastUsed) ?? methods[0];
  const merge = async () => {
    if (!pull || !method) return;
    await call('pull.merge', { sessionId, number, head: pull.head, base: pull.base, method, cautions }).catch(
      (error) => {
        refresh('pull.previewMerge');
        throw error;
      },
    );
  };
  return (
    <Confirmation
      title={`Merge pull request ${number}?`}
      verb={cautions.length > 0 ? 'Merge anyway' : 'Merge'}
      disabled={!method || Boolean(obstacle)}
      act={merge}
    >
      {pull ? (
        <p>
          <ForgeLink url={pull.url}>{pull.title}</ForgeLink> goes into <code>{pull.base}</code>, as it is at{' '}
          <code>{pull.head.slice(0, 7)}</code>.
        </p>
      ) : (
        <LoadingOrError problem={problem} />
      )}
      {obstacle && <Callout level="error" text={obstacle} />}
      {cautions.length > 0 && <Callout level="warning" text={cautions.join('\n')} />}
      {method && !obstacle && (
        <div>
          <Segments
            label="Method"
            value={method}
            choices={methods.map((value) => ({ value, label: labels[value] }))}
            onChange={choose}
          />
        </div>
      )}
    </Confirmation>
  );
}
