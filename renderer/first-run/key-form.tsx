import { useState } from 'react';
import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { onChords } from '../controls/keys.ts';
import { call } from '../state/bridge.ts';
import { chooseModel } from '../state/session-actions.ts';
import { openSettings, useSettings } from '../state/settings.ts';
import { useWork } from './use-work.ts';

/** The key is saved only once its provider has accepted it. The provider is never guessed from the key. */
export function KeyForm() {
  const hosted = useSettings((state) => state.providers).filter(({ defaultModel }) => defaultModel);
  const [picked, setPicked] = useState<string>();
  const [key, setKey] = useState('');
  const { busy, problem, run } = useWork();
  const provider = hosted.find(({ id }) => id === picked) ?? hosted[0];
  if (!provider) return null;
  const connect = () =>
    run(async () => {
      await call('provider.test', { provider: provider.id, key });
      await call('provider.saveKey', { provider: provider.id, key });
      await chooseModel(`${provider.id}/${provider.defaultModel}`);
    });
  return (
    <>
      <div className="row">
        <select
          className="field"
          aria-label="Provider"
          value={provider.id}
          onChange={(event) => setPicked(event.target.value)}
        >
          {hosted.map(({ id, label }) => (
            <option key={id} value={id}>
              {label}
            </option>
          ))}
        </select>
        <input
          className="field grow"
          type="password"
          aria-label="Key to connect with"
          placeholder="API key"
          value={key}
          onChange={(event) => setKey(event.target.value)}
          onKeyDown={onChords({ Enter: connect })}
        />
        <Button primary disabled={busy || !key.trim()} onClick={connect}>
          {busy ? 'Checking…' : 'Connect'}
        </Button>
      </div>
      {problem && <Callout level="error" text={problem} />}
      <small className="dim">
        The key is kept on this computer, and sent only to {URL.parse(provider.baseUrl ?? '')?.host}.{' '}
        <button type="button" className="link" onClick={() => openSettings()}>
          Use another address…
        </button>
      </small>
    </>
  );
}
