import { useState } from 'react';
import type { EmbeddingsStatus } from '../../src/protocol/embeddings.ts';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { onChords } from '../controls/keys.ts';
import { askFirst } from '../modal/confirmation.tsx';
import { machine } from '../remote/place.ts';
import { SettingRow } from '../settings/setting-rows.tsx';
import { useUnsaved } from '../settings/unsaved.ts';
import { call } from '../state/bridge.ts';
import { loadSettings, useSettings } from '../state/settings.ts';
import { useAction } from '../state/use-action.ts';

/** A box keeps what is typed until the endpoint has been tested, since saving it would start to send code. */
function useBox(name: string, saved = '') {
  const { text = saved, type, forget } = useUnsaved({ name: `the ${name} for embeddings`, section: 'code-search' });
  const onChange = ({ target }: { target: { value: string } }) => type(target.value, saved);
  return { given: text.trim() || undefined, forget, props: { className: 'field', value: text, onChange } };
}

const removeKey = () =>
  askFirst({
    title: 'Remove the key for embeddings?',
    verb: 'Remove the key',
    says: `The saved key is deleted from ${machine()}. It stays valid at the service.`,
    act: () => call('embeddings.removeKey', {}),
  });

export function EndpointForm({ status: { keySource } }: { status: EmbeddingsStatus }) {
  const saved = useSettings(({ settings }) => settings.embeddings);
  const providers = useSettings((state) => state.providers).filter(
    ({ id, wire, account, access, local, gateway, setByProject }) =>
      id === saved?.provider ||
      (/^(chat|responses)$/.test(wire) && account !== 'chatgpt' && !setByProject && (access || local || gateway)),
  );
  const provider = useBox('provider', saved?.provider);
  const address = useBox('address', saved?.baseUrl);
  const model = useBox('model', saved?.model);
  const key = useBox('key');
  const { busy, problem, run } = useAction();
  const [dimensions, setDimensions] = useState<number>();
  const save = () =>
    run(async () => {
      setDimensions(undefined);
      const place = provider.given ? { provider: provider.given } : { baseUrl: address.given, key: key.given };
      setDimensions((await call('embeddings.useEndpoint', { ...place, model: model.given })).dimensions);
      await loadSettings();
      for (const box of [provider, address, model, key]) box.forget();
    });
  const onKeyDown = onChords({ Enter: save });
  const url = provider.given ? providers.find(({ id }) => id === provider.given)?.baseUrl : address.given;
  const host = URL.parse(url ?? '')?.host || 'this endpoint';
  const keyPlace = keySource === 'file' ? 'a file that only you can read' : `${machine()}’s keyring`;
  return (
    <>
      <SettingRow label="Provider" hint="One that you have set up lends its address and its key.">
        <select aria-label="Provider for embeddings" {...provider.props}>
          <option value="">Another address</option>
          {providers.map(({ id, label }) => (
            <option key={id} value={id}>
              {label}
            </option>
          ))}
        </select>
      </SettingRow>
      {!provider.given && (
        <>
          <SettingRow label="Address" hint="A server with OpenAI’s embeddings API.">
            <input
              aria-label="Address"
              placeholder="http://localhost:8080/v1"
              {...address.props}
              onKeyDown={onKeyDown}
            />
          </SettingRow>
          <SettingRow label="Key" hint={keySource ? `It is saved in ${keyPlace}.` : 'Only if the server wants one.'}>
            {keySource && <LinkButton onClick={removeKey}>Remove the key</LinkButton>}
            <input aria-label="Key" type="password" {...key.props} onKeyDown={onKeyDown} />
          </SettingRow>
        </>
      )}
      <SettingRow label="Model" hint="As the server names it.">
        <input
          aria-label="Embedding model"
          placeholder="text-embedding-3-small"
          {...model.props}
          onKeyDown={onKeyDown}
        />
      </SettingRow>
      <div className="embedding-endpoint">
        <Callout
          level="warning"
          text={`The code of every project that you open, and each search, is sent to ${host}.`}
        />
        <div className="row">
          <Button needs="embeddings.useEndpoint" disabled={busy} onClick={save}>
            Test and use
          </Button>
          <p className={dimensions ? 'good' : 'dim'} role="status">
            {dimensions ? `It answered with a vector of ${dimensions} numbers.` : busy && 'Testing…'}
          </p>
        </div>
        {problem && <Callout level="error" text={problem.message} />}
      </div>
    </>
  );
}
