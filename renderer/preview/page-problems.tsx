import type { BlockedOrigin } from '../../src/protocol/preview.ts';
import { LinkButton } from '../controls/buttons.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { onStale, useEngineQuery } from '../state/use-engine-query.ts';

export const useBlocked = (sessionId: string | undefined): BlockedOrigin[] =>
  useEngineQuery('preview.blocked', { sessionId }, { refreshOn: [onStale] }).value ?? [];

export function BlockedHosts({ sessionId, blocked }: { sessionId?: string; blocked: BlockedOrigin[] }) {
  const allow = async (origin: string) => {
    await call('preview.allow', { sessionId, origin });
    await call('page.move', { sessionId, to: 'reload' });
  };
  return (
    <ul className="plain-list preview-problems">
      {blocked.map(({ origin, why, canAllow }) => (
        <li key={origin}>
          <div className="row">
            <code className="grow">{origin}</code>
            {canAllow && (
              <LinkButton aria-label={`Allow ${origin}`} onClick={() => attempt(allow(origin))}>
                Allow
              </LinkButton>
            )}
          </div>
          <small className="dim">{why}</small>
        </li>
      ))}
    </ul>
  );
}

export const PageErrors = ({ errors }: { errors: string[] }) => (
  <ul className="plain-list preview-problems">
    {errors.map((error) => {
      const [first, ...rest] = error.split('\n');
      return (
        <li key={error}>
          {rest.length === 0 ? (
            <span className="bad">{first}</span>
          ) : (
            <details>
              <summary className="bad">{first}</summary>
              <pre className="dim">{rest.map((line) => line.trim()).join('\n')}</pre>
            </details>
          )}
        </li>
      );
    })}
  </ul>
);
