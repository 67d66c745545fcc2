import { useState } from 'react';
import type { McpServerInfo } from '../../src/protocol/commands/mcp.ts';
import { Button } from '../controls/buttons.tsx';
import { tokens } from '../controls/figures.ts';
import { call } from '../state/bridge.ts';

export function ServerDetails({ server, run }: { server: McpServerInfo; run(work: Promise<unknown>): void }) {
  const { id, name, state, tools, prompts, dropped, signedIn, removable } = server;
  const [removing, setRemoving] = useState(false);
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
        {signedIn && <Button onClick={() => run(call('mcp.signOut', { id }))}>Sign out</Button>}
        {removable && (
          <Button
            onBlur={() => setRemoving(false)}
            onClick={() => (removing ? run(call('mcp.remove', { id })) : setRemoving(true))}
          >
            {removing ? 'Remove for good' : 'Remove'}
          </Button>
        )}
      </div>
    </>
  );
}
