import './extensions.css';
import type { TrustState } from '../../src/protocol/commands/permissions.ts';
import type { Extension, ExtensionKind } from '../../src/protocol/events/extensions.ts';
import { Button } from '../controls/buttons.tsx';
import { Callout, LoadingOrError } from '../controls/callout.tsx';
import { tokens } from '../controls/figures.ts';
import { McpServers } from '../mcp/mcp-servers.tsx';
import { TrustCard } from '../permissions/trust.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useProject } from '../state/project.ts';
import { useSession } from '../state/session.ts';
import { onFocus, onStale, useEngineQuery } from '../state/use-engine-query.ts';
import { ExtensionRow } from './extension-row.tsx';

const headings: [ExtensionKind, string][] = [
  ['instructions', 'Instructions'],
  ['skill', 'Skills'],
  ['command', 'Commands'],
  ['agent', 'Sub-agents'],
  ['hook', 'Hooks'],
  ['permissions', 'Claude Code’s permission rules'],
];

function Trust({ trust, extensions }: { trust: TrustState; extensions: Extension[] }) {
  if (trust.trusted) return null;
  if (trust.wants.length > 0) return <TrustCard trust={trust} />;
  if (!extensions.some(({ state }) => state === 'untrusted')) return null;
  return (
    <Callout level="warning" text="This project leads to files outside its folder. They are read once you trust it.">
      <Button onClick={() => attempt(call('project.trust', { trusted: true, hash: trust.hash }))}>
        Trust this project
      </Button>
    </Callout>
  );
}

export function ExtensionsSection() {
  const sessionId = useSession((session) => session.id);
  const hasProject = useProject(({ project }) => project !== undefined);
  const { value, problem } = useEngineQuery('extensions.list', hasProject && { sessionId }, {
    refreshOn: [onStale, onFocus],
  });
  if (!hasProject) return <p className="dim">Open a project to see what is loaded for it.</p>;
  if (!value) return <LoadingOrError problem={problem} />;
  const { extensions } = value;
  const always = extensions.reduce((sum, one) => sum + (one.state === 'on' ? (one.tokens?.always ?? 0) : 0), 0);
  return (
    <div className="stack extensions">
      <Trust {...value} />
      <McpServers />
      {extensions.length === 0 ? (
        <p className="dim empty-list">
          No instructions, skills, commands, sub-agents or hooks were found. Write an <code>AGENTS.md</code> in the
          project to begin. What you have set up for Claude Code or Codex is read where it is.
        </p>
      ) : (
        <p className="dim">
          Read in place, and never changed. What is on adds about {tokens(always)} tokens to each request.
        </p>
      )}
      {headings.map(([kind, heading]) => {
        const members = extensions.filter((one) => one.kind === kind);
        return (
          members.length > 0 && (
            <section key={kind} aria-label={heading}>
              <h4 className="caption flush">{heading}</h4>
              <ul className="plain-list">
                {[...members.entries()].map(([position, extension]) => (
                  <ExtensionRow key={`${position} ${extension.id}`} extension={extension} />
                ))}
              </ul>
            </section>
          )
        );
      })}
    </div>
  );
}
