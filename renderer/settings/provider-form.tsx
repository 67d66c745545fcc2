import { useState } from 'react';
import type { ModelInfo, ProviderStatus } from '../../src/protocol/events/models.ts';
import { providerOf } from '../../src/protocol/events/models.ts';
import { Problem } from '../../src/protocol/problem.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { onChords } from '../controls/keys.ts';
import { askFirst } from '../modal/confirmation.tsx';
import { call } from '../state/bridge.ts';
import { chooseModel, useConfig } from '../state/session-actions.ts';
import { closeSettings, loadProviders, useSettings, writeSetting } from '../state/settings.ts';
import { useAction } from '../state/use-action.ts';
import { ModelList } from './model-list.tsx';
import { keyBox, urlBox, useUnsaved } from './unsaved.ts';

const exampleUrl = 'http://localhost:8000/v1';

function whereKeyIs({ keySource, keyVariables, local, presetUrl }: ProviderStatus): string {
  if (keySource === 'keyring') return 'The key is in this computer’s keyring.';
  if (keySource === 'file') return 'This computer has no keyring, so the key is in a file that only you can read.';
  if (keySource === 'environment')
    return `The key comes from ${keyVariables.join(' or ')} in the environment, which wins over one that is saved here.`;
  if (!presetUrl) return `Paste a key if the server wants one, or set ${keyVariables.join(' or ')}.`;
  return local ? 'A local server usually needs no key.' : `Paste a key, or set ${keyVariables.join(' or ')}.`;
}

export function ProviderForm({ provider }: { provider: ProviderStatus }) {
  const { id, label, keySource, presetUrl } = provider;
  const savedUrl = useSettings(({ settings }) => settings.providers?.[id]?.baseUrl ?? '');
  const { model } = useConfig();
  const inUse = model && providerOf(model.name) === id ? model : undefined;
  const boxes = { key: useUnsaved(keyBox(provider)), url: useUnsaved(urlBox(provider)) };
  const key = boxes.key.text ?? '';
  const url = boxes.url.text ?? savedUrl;
  const changed = key.trim() !== '' || url.trim() !== savedUrl;
  const { busy, problem, run, clearProblem } = useAction();
  const [models, setModels] = useState<ModelInfo[]>();

  const save = async () => {
    if (url.trim() !== savedUrl) await writeSetting(['providers', id, 'baseUrl'], url.trim() || undefined);
    if (key.trim()) await call('provider.saveKey', { provider: id, key });
    await loadProviders();
    boxes.key.forget();
    boxes.url.forget();
  };
  /** The new key and address are saved only after the server has accepted them. */
  const test = () =>
    run(async () => {
      setModels(undefined);
      const baseUrl = url.trim() || (inUse?.baseUrl ?? presetUrl);
      if (!baseUrl && savedUrl) return save();
      if (!baseUrl) throw new Problem('model.address', `Enter the server’s base URL, such as ${exampleUrl}.`);
      const listed = await call('provider.test', { provider: id, baseUrl, key: key.trim() || undefined });
      await save();
      setModels(listed);
    });
  /** Typing clears the last test's result, which no longer applies. */
  const forgetTest = () => {
    setModels(undefined);
    clearProblem();
  };
  const removeKey = () =>
    askFirst({
      title: `Remove the key for ${label}?`,
      verb: 'Remove the key',
      says: 'The saved key is deleted from this computer, and Sightline has no other copy. It stays valid at the provider.',
      act: () => call('provider.removeKey', { provider: id }).then(loadProviders),
    });
  const onKeyDown = onChords({ Enter: test });

  return (
    <>
      <label>
        API key
        <input
          className="field"
          type="password"
          placeholder={keySource && keySource !== 'environment' ? 'Paste a new key to replace it' : ''}
          value={key}
          onChange={(event) => boxes.key.type(event.target.value)}
          onInput={forgetTest}
          onKeyDown={onKeyDown}
        />
      </label>
      <small className="dim provider-hint">
        {whereKeyIs(provider)}{' '}
        {(keySource === 'keyring' || keySource === 'file') && <LinkButton onClick={removeKey}>Remove it</LinkButton>}
      </small>
      <label>
        Base URL
        <input
          className="field"
          placeholder={inUse?.baseUrl ?? presetUrl ?? exampleUrl}
          value={url}
          onChange={(event) => boxes.url.type(event.target.value, savedUrl)}
          onInput={forgetTest}
          onKeyDown={onKeyDown}
        />
      </label>
      <div className="row">
        <Button primary={!models} disabled={busy} onClick={test}>
          {changed ? 'Save and test' : 'Test connection'}
        </Button>
        <span className={models ? 'good' : 'dim'} role="status">
          {models
            ? `Connected. ${counted(models.length, 'model')} to pick from.`
            : busy
              ? 'Asking the server…'
              : changed && 'Not saved yet.'}
        </span>
      </div>
      {problem && (
        <Callout level="error" text={problem.message}>
          {changed && (
            <Button title="For a server that is not running now, or lists no models" onClick={() => run(save)}>
              Save anyway
            </Button>
          )}
        </Callout>
      )}
      {models && <ModelList models={models} provider={id} onChoose={(name) => run(() => chooseModel(name))} />}
      {models && inUse && (
        <div className="row">
          <span className="grow clip dim">Using {inUse.name}</span>
          <Button primary onClick={closeSettings}>
            Done
          </Button>
        </div>
      )}
    </>
  );
}
