import type { Extension } from '../../src/protocol/events/extensions.ts';
import { Toggle } from '../controls/choices.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { tokens } from '../controls/figures.ts';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';

const looks: Record<Extension['state'], { words: string; dot?: string }> = {
  on: { words: 'On', dot: 'done' },
  off: { words: 'Off' },
  untrusted: { words: 'Waiting for trust', dot: 'waiting' },
  broken: { words: 'Broken', dot: 'failed' },
  unused: { words: 'Not used' },
};

function statusOf({ state, tokens: cost, stopsTurns }: Extension): string {
  if (stopsTurns) return state === 'off' ? 'Off, with all its rules and hooks' : 'Broken, so no turn starts';
  if (state !== 'on' || !cost) return looks[state].words;
  const costs = [cost.always && `${tokens(cost.always)} tokens`, cost.onUse && `${tokens(cost.onUse)} when used`];
  return ['On', ...costs.filter(Boolean)].join(' · ');
}

export function ExtensionRow({ extension }: { extension: Extension }) {
  const { id, kind, file, owner, scope, state, description, problem } = extension;
  const name = kind === 'command' ? `/${extension.name}` : extension.name;
  const isCode = kind === 'hook' || kind === 'permissions';
  const switchable = extension.stopsTurns || extension.idleGuard || (state !== 'broken' && state !== 'unused');
  return (
    <li className="row extension" aria-label={name}>
      <span className={`dot ${looks[state].dot ?? ''}`} />
      <div className="grow">
        <p className="row">
          <b className="clip" title={name}>
            {name}
          </b>
          <span className="dim">{statusOf(extension)}</span>
        </p>
        {description && (
          <p className={isCode ? 'mono' : 'extension-description'}>
            <ExactText text={description} />
          </p>
        )}
        {problem && <p className={state === 'broken' ? 'bad' : 'dim'}>{problem}</p>}
        <small className="dim">
          {[scope === 'user' ? 'Yours' : 'Project', owner, ...(file === name ? [] : [file])].join(' · ')}
        </small>
      </div>
      {switchable && (
        <Toggle
          label={`Use ${name}`}
          on={state !== 'off'}
          onChange={(on) => attempt(call('extensions.switch', { id, on }))}
        />
      )}
    </li>
  );
}
