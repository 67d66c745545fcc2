import './forges.css';
import { type FormEvent, useState } from 'react';
import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { call } from '../state/bridge.ts';
import { useAction } from '../state/use-action.ts';

interface TokenFormProps {
  /** The address that the form starts with. */
  site?: string;
  /** The server is the one behind this folder's remote. */
  folder?: { sessionId?: string };
  onSignedIn?(): void;
  onClose(): void;
}

const focus = (field: HTMLInputElement | null) => field?.focus();

/** The token lives only in this form's state, until the engine has it. */
export function TokenForm({ site = '', folder, onSignedIn, onClose }: TokenFormProps) {
  const [url, setUrl] = useState(site);
  const [token, setToken] = useState('');
  const { busy, problem, run, clearProblem } = useAction();
  const signIn = (plainHttp?: boolean) =>
    run(async () => {
      await call('forge.signIn', { url, token, plainHttp, ...folder, forFolder: Boolean(folder) });
      onSignedIn?.();
      onClose();
    });
  const submit = (event: FormEvent) => {
    event.preventDefault();
    signIn();
  };
  const tokensPage = /^https?:\/\/[^/]/.test(url) && `${url.trim().replace(/\/+$/, '')}/user/settings/applications`;
  return (
    <form className="stack forge-form" aria-label="Sign in to Gitea or Forgejo" onSubmit={submit}>
      <label className="stack">
        Server
        <input
          className="field"
          placeholder="https://codeberg.org"
          spellCheck={false}
          ref={site ? undefined : focus}
          value={url}
          onChange={(event) => {
            // An agreement to send the token unencrypted is for the address that was asked about.
            clearProblem();
            setUrl(event.target.value);
          }}
          readOnly={busy}
        />
      </label>
      <label className="stack">
        Token
        <input
          className="field"
          type="password"
          autoComplete="off"
          ref={site ? focus : undefined}
          value={token}
          onChange={(event) => setToken(event.target.value)}
        />
      </label>
      <p className="dim">
        {tokensPage ? (
          <a href={tokensPage} title={tokensPage} target="_blank" rel="noreferrer">
            Make a token
          </a>
        ) : (
          'Make a token'
        )}{' '}
        that may read and write “repository” and “issue”, and read “user”. It is sent only to this server.
      </p>
      {problem && (
        <Callout level={problem.code === 'forge.plain-http' ? 'warning' : 'error'} text={problem.message}>
          {problem.code === 'forge.plain-http' && <Button onClick={() => signIn(true)}>Send it unencrypted</Button>}
        </Callout>
      )}
      <div className="row">
        <Button primary type="submit" disabled={busy || !url.trim() || !token.trim()}>
          {busy ? 'Checking…' : 'Sign in'}
        </Button>
        <Button onClick={onClose}>Cancel</Button>
      </div>
    </form>
  );
}
