import { useState } from 'react';
import { type ForgeStanding, siteOfRepository } from '../../src/protocol/forge.ts';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { refresh } from '../state/use-engine-query.ts';
import { TokenForm } from './token-form.tsx';

interface ForgeSignInProps {
  sessionId?: string;
  /** When it is `ready`, the forge has refused the login, and this offers to replace it. */
  standing: Exclude<ForgeStanding, { state: 'no-remote' }>;
  onSignedIn?(): void;
}

/** The way to sign in to the folder's forge. It draws nothing for a host that gets only a link. */
export function ForgeSignIn({ sessionId, standing, onSignedIn }: ForgeSignInProps) {
  const [isOpen, setOpen] = useState(false);
  const { host } = standing.repository;
  if (standing.state === 'other' && standing.service) return null;
  if (standing.state !== 'other' && standing.kind === 'github') {
    return (
      standing.state === 'signed-out' && (
        <p className="dim">
          You are not signed in. {standing.advice}{' '}
          <LinkButton onClick={() => refresh('forge.standing')}>Check again</LinkButton>
        </p>
      )
    );
  }
  if (isOpen) {
    const site = siteOfRepository(standing.repository);
    return <TokenForm site={site} folder={{ sessionId }} onSignedIn={onSignedIn} onClose={() => setOpen(false)} />;
  }
  return (
    <>
      {standing.state === 'other' && (
        <p className="dim">
          If {host} runs Gitea or Forgejo, sign in for its issues and pull requests. For GitHub Enterprise, run “gh auth
          login”.
        </p>
      )}
      <div className="row">
        <Button needs="forge.signIn" onClick={() => setOpen(true)}>
          {standing.state === 'ready' ? 'Sign in again…' : 'Sign in with a token…'}
        </Button>
      </div>
    </>
  );
}
