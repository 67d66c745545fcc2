import { useState } from 'react';
import { Button } from '../controls/buttons.tsx';
import { ErrorText } from '../controls/callout.tsx';
import { askFirst } from '../modal/confirmation.tsx';
import { machine } from '../remote/place.ts';
import { SettingRow } from '../settings/setting-rows.tsx';
import { call } from '../state/bridge.ts';
import { onStale, useEngineQuery } from '../state/use-engine-query.ts';
import { TokenForm } from './token-form.tsx';

const signOut = (url: string) =>
  askFirst({
    title: `Sign out of ${url}?`,
    verb: 'Sign out',
    says: `The token is deleted from ${machine()}. It stays valid at the server until you revoke it there.`,
    act: () => call('forge.signOut', { url }),
  });

export function ForgesSection() {
  const { value: accounts, problem } = useEngineQuery('forge.accounts', {}, { refreshOn: [onStale] });
  const [isAdding, setAdding] = useState(false);
  return (
    <>
      <SettingRow
        label="GitHub and GitHub Enterprise"
        hint={`Sightline uses the login that gh has on ${machine()}, and stores none. Run “gh auth login” to sign in.`}
      >
        {null}
      </SettingRow>
      <SettingRow label="Gitea and Forgejo" hint="One token for each server, which the agent cannot read.">
        <Button needs="forge.signIn" disabled={isAdding} onClick={() => setAdding(true)}>
          Add a server…
        </Button>
      </SettingRow>
      {isAdding && <TokenForm onClose={() => setAdding(false)} />}
      <ErrorText text={problem} />
      {accounts?.map(({ url, login }) => (
        <SettingRow key={url} label={url} hint={`Signed in as ${login}.`}>
          <Button needs="forge.signOut" aria-label={`Sign out of ${url}`} onClick={() => signOut(url)}>
            Sign out
          </Button>
        </SettingRow>
      ))}
    </>
  );
}
