import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import type { McpServerInfo, McpState } from '../../src/protocol/commands/mcp.ts';
import { describeProblem } from '../../src/protocol/problem.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { Button } from '../controls/buttons.tsx';
import { ErrorText } from '../controls/callout.tsx';
import { Toggle } from '../controls/choices.tsx';
import { tokens } from '../controls/figures.ts';
import { askFirst } from '../modal/confirmation.tsx';
import { call } from '../state/bridge.ts';
import { refresh } from '../state/use-engine-query.ts';

function ServerDetails({ server, run }: { server: McpServerInfo; run(work: Promise<unknown>): void }) {
  const { id, name, state, tools, prompts, dropped, signedIn, removable } = server;
  const signOut = () =>
    askFirst({
      title: `Sign out of ${name}?`,
      verb: 'Sign out',
      says: 'Its saved sign-in is deleted, and its tools are gone until you sign in again.',
      act: () => call('mcp.signOut', { id }),
    });
  const remove = () =>
    askFirst({
      title: `Remove ${name}?`,
      verb: 'Remove for good',
      says: 'Its entry is deleted from your settings, with any variables, headers and sign-in. To keep those, turn it off instead.',
      act: () => call('mcp.remove', { id }),
    });
  return (
    <>
      {dropped.map((text) => (
        <p key={text} className="asking">
          {text}
        </p>
      ))}
      {tools.length > 0 && (
        <ul className="plain-list mcp-tools" aria-label={`Tools of ${name}`}>
          {tools.map((tool) => (
            <li key={tool.name} className="row" title={`${tool.rule}\n\n${tool.description}`}>
              <code className="clip">{tool.name}</code>
              <span className="dim clip grow">{tool.description}</span>
              {tool.readOnly && <span className="tag">read-only</span>}
              <small className="figure">{tokens(tool.tokens)}</small>
            </li>
          ))}
        </ul>
      )}
      {prompts.length > 0 && (
        <p className="dim">
          Commands: <code>{prompts.map((command) => `/${command}`).join(', ')}</code>
        </p>
      )}
      <div className="row">
        {(state === 'connected' || state === 'sign-in') && (
          <Button onClick={() => run(call('mcp.retry', { id }))}>Restart</Button>
        )}
        {signedIn && <Button onClick={signOut}>Sign out</Button>}
        {removable && <Button onClick={remove}>Remove</Button>}
      </div>
    </>
  );
}

const looks: Record<McpState, { words: string; dot?: string }> = {
  off: { words: 'Off' },
  untrusted: { words: 'Starts once you trust this project', dot: 'waiting' },
  shadowed: { words: 'Another server has this name' },
  invalid: { words: 'Cannot be read', dot: 'failed' },
  connecting: { words: 'Connecting…', dot: 'running' },
  connected: { words: 'Connected', dot: 'done' },
  'sign-in': { words: 'Needs a sign-in', dot: 'waiting' },
  failed: { words: 'Failed', dot: 'failed' },
};

function statusOf({ state, tools, dropped, awaitsBrowser }: McpServerInfo): string {
  if (state === 'sign-in' && awaitsBrowser) return 'Waiting for you in the browser';
  if (state !== 'connected') return looks[state].words;
  const cost = tools.reduce((sum, tool) => sum + tool.tokens, 0);
  const facts = [looks[state].words, counted(tools.length, 'tool'), `${tokens(cost)} tokens`];
  return [...facts, ...(dropped.length > 0 ? [`${dropped.length} left out`] : [])].join(' · ');
}

export function ServerRow({ server }: { server: McpServerInfo }) {
  const { id, name, source, target, state, on, error, stderr } = server;
  const [open, setOpen] = useState(false);
  // A button's error is shown only until the server's state changes.
  const [refused, setRefused] = useState<{ message: string; state: McpState }>();
  const run = (work: Promise<unknown>) => {
    setRefused(undefined);
    work.catch((failure) => setRefused({ message: describeProblem(failure).message, state }));
  };
  const toggle = () => {
    // The server may have printed more since the list was read.
    if (!open) refresh('mcp.list');
    setOpen(!open);
  };
  const trouble = refused?.state === state ? refused.message : error;
  return (
    <li className="mcp-server" aria-label={name}>
      <div className="row">
        <button type="button" className="row grow mcp-summary" aria-expanded={open} onClick={toggle}>
          <ChevronRight />
          <span className={`dot ${looks[state].dot ?? ''}`} />
          <b className="clip">{name}</b>
          <span className="dim clip">{statusOf(server)}</span>
        </button>
        {state === 'failed' && <Button onClick={() => run(call('mcp.retry', { id }))}>Retry</Button>}
        {state === 'sign-in' && (
          <Button primary onClick={() => run(call('mcp.signIn', { id }).then(({ url }) => window.open(url)))}>
            Sign in
          </Button>
        )}
        <Toggle label={`Use ${name}`} on={on} onChange={(on) => run(call('mcp.switch', { id, on }))} />
      </div>
      <div className="stack mcp-body">
        <small className={open ? 'dim' : 'dim clip'}>
          {source}
          {target && ' · '}
          <code>{target}</code>
        </small>
        <ErrorText text={trouble} />
        {stderr && (open || state === 'failed') && (
          <pre className="mcp-stderr">{stderr.split('\n').slice(-12).join('\n')}</pre>
        )}
        {open && <ServerDetails server={server} run={run} />}
      </div>
    </li>
  );
}
