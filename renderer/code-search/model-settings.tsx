import { useState } from 'react';
import type { EmbeddingsStatus, EmbeddingsUse } from '../../src/protocol/embeddings.ts';
import { byteSize } from '../../src/protocol/text/figures.ts';
import { Button } from '../controls/buttons.tsx';
import { LoadingOrError } from '../controls/callout.tsx';
import { type Choice, Segments } from '../controls/choices.tsx';
import { askFirst } from '../modal/confirmation.tsx';
import { machine } from '../remote/place.ts';
import { SettingRow, TextSetting } from '../settings/setting-rows.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useSettings, writeSetting } from '../state/settings.ts';
import { EndpointForm } from './model-endpoint.tsx';
import { ModelDownload, useModelStatus } from './model-offer.tsx';

const uses: Choice<EmbeddingsUse>[] = [
  { value: 'default', label: 'Default model', hint: 'A small model that Sightline downloads when you agree' },
  { value: 'folder', label: 'Folder', hint: 'An ONNX model of your own' },
  { value: 'endpoint', label: 'Endpoint', hint: 'A server with OpenAI’s embeddings API, to which code is sent' },
  { value: 'off', label: 'Off', hint: 'Code is found by its words alone' },
];

function summaryOf({ state, label, sentTo }: EmbeddingsStatus): string {
  if (state === 'off') return 'Code is found by its words alone.';
  if (state !== 'ready') return 'Until a model is ready, code is found by its words alone.';
  return sentTo ? `${label} is in use, at ${sentTo}.` : `${label} is in use, on ${machine()}.`;
}

const remove = (bytes: number) =>
  askFirst({
    title: 'Remove the downloads for search by meaning?',
    verb: 'Remove',
    says: `${byteSize(bytes)} is deleted from ${machine()}. A folder of your own is left as it is.`,
    act: () => call('embeddings.remove', {}),
  });

/** Which model gives code its meaning, with its download. */
export function ModelSettings() {
  const { value: status, problem } = useModelStatus();
  const saved = useSettings(({ settings }) => settings.embeddings);
  // An arrow key passes over the choice, so only the form's own button starts to send code to an endpoint.
  const [showsEndpoint, setShowsEndpoint] = useState(false);
  if (!status) return <LoadingOrError problem={problem} />;
  const use = showsEndpoint ? 'endpoint' : status.use;
  const choose = (choice: EmbeddingsUse) => {
    if (choice === 'endpoint') setShowsEndpoint(true);
    else attempt(writeSetting(['embeddings', 'use'], choice).then(() => setShowsEndpoint(false)));
  };
  // A form that is still empty is no fault.
  const isBlank = (use === 'folder' && !saved?.folder) || (use === 'endpoint' && !saved?.model);
  const fault = status.state === 'unusable' && use === status.use && !isBlank ? status.problem : undefined;
  return (
    <>
      <SettingRow label="Search by meaning" hint={summaryOf(status)} problem={fault}>
        <Segments label="Search by meaning" value={use} choices={uses} onChange={choose} />
      </SettingRow>
      {use === 'folder' && (
        <TextSetting
          label="Model’s folder"
          hint={`A folder on ${machine()} with tokenizer.json, and onnx/model.onnx or model.onnx.`}
          path={['embeddings', 'folder']}
          placeholder="~/models/my-model"
          usersOnly
        />
      )}
      {use === 'endpoint' && <EndpointForm status={status} />}
      {use === status.use && status.missing.length > 0 && <ModelDownload status={status} />}
      {status.storedBytes > 0 && status.state !== 'downloading' && (
        <SettingRow label="Downloads" hint={`They take ${byteSize(status.storedBytes)} in Sightline’s folder.`}>
          <Button needs="embeddings.remove" onClick={() => remove(status.storedBytes)}>
            Remove…
          </Button>
        </SettingRow>
      )}
    </>
  );
}
