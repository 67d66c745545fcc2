import { Tabs } from 'radix-ui';
import { useEffect } from 'react';
import { providerOf } from '../../src/protocol/events/models.ts';
import { LocalModels } from '../first-run/local-models.tsx';
import { attempt } from '../state/alert.ts';
import { useConfig } from '../state/session-actions.ts';
import { loadProviders, useSettings } from '../state/settings.ts';
import { ProviderForm } from './provider-form.tsx';

export function ModelsSection() {
  const providers = useSettings((state) => state.providers);
  const saved = useSettings(({ settings }) => settings.model);
  const model = useConfig().model?.name ?? saved;
  useEffect(() => attempt(loadProviders()), []);
  const wanted = useSettings((state) => state.provider) ?? (model && providerOf(model));
  const first = providers.find(({ id }) => id === wanted) ?? providers[0];
  if (!first) return null;
  const groups = Map.groupBy(providers, ({ local }) => (local ? 'On this computer' : 'Hosted'));
  return (
    <Tabs.Root className="providers" orientation="vertical" defaultValue={first.id}>
      <Tabs.List className="provider-list" aria-label="Providers">
        {[...groups].flatMap(([heading, members]) => [
          <p key={heading} className="caption" aria-hidden>
            {heading}
          </p>,
          ...members.map(({ id, label, keySource }) => (
            <Tabs.Trigger key={id} className="row list-item" value={id}>
              <span className="grow clip">{label}</span>
              {keySource && <span className="dot done" title="Has a key" />}
            </Tabs.Trigger>
          )),
        ])}
      </Tabs.List>
      {providers.map((provider) => (
        <Tabs.Content key={provider.id} className="provider" value={provider.id} tabIndex={-1}>
          {provider.wire === 'local' ? (
            <>
              <h4>Run a model on this computer</h4>
              <LocalModels />
            </>
          ) : (
            <>
              <h4>{provider.label}</h4>
              <ProviderForm provider={provider} />
            </>
          )}
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}
