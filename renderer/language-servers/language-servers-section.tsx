import './language-servers.css';
import { useState } from 'react';
import type { LanguageServerState } from '../../src/protocol/language-servers.ts';
import type { Settings } from '../../src/protocol/settings.ts';
import { Button } from '../controls/buttons.tsx';
import { Callout, LoadingOrError } from '../controls/callout.tsx';
import { Toggle } from '../controls/choices.tsx';
import { ExactCode, ExactText } from '../controls/exact-text.tsx';
import { TrustCard } from '../permissions/trust.tsx';
import { usePermissions } from '../permissions/use-permissions.ts';
import { SettingRow } from '../settings/setting-rows.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { repeatedly } from '../state/polling.ts';
import { useProject } from '../state/project.ts';
import { useSession } from '../state/session.ts';
import { useSettings, writeSetting } from '../state/settings.ts';
import { onFocus, onStale, refresh, useEngineQuery } from '../state/use-engine-query.ts';

type Chosen = Settings['languageServers'];

const states: Record<LanguageServerState['state'], { words: string; tone: string }> = {
  off: { words: 'Off', tone: 'dim' },
  missing: { words: 'Not found', tone: 'dim' },
  untrusted: { words: 'Waits for trust', tone: 'asking' },
  unsandboxed: { words: 'Needs the sandbox', tone: 'asking' },
  idle: { words: 'Starts when needed', tone: 'dim' },
  starting: { words: 'Starting…', tone: 'dim' },
  running: { words: 'Running', tone: 'good' },
  failed: { words: 'Stopped working', tone: 'bad' },
};

/** Servers start and stop by themselves, and the engine pushes no word of it. */
const nowAndThen = repeatedly(() => 3000);

function isOn(chosen: Chosen, name: string): boolean {
  const entry = typeof chosen === 'object' ? chosen[name] : chosen;
  return typeof entry === 'object' ? entry.enabled !== false : entry !== false;
}

/** A server that the user has described keeps its description while it is off. */
function switchServer(chosen: Chosen, name: string, on: boolean): Promise<void> {
  const value = on ? undefined : false;
  if (typeof chosen !== 'object') return writeSetting(['languageServers'], { [name]: value });
  return writeSetting(['languageServers', name, ...(typeof chosen[name] === 'object' ? ['enabled'] : [])], value);
}

function ServerRow({ server: { name, extensions, state, program, problem } }: { server: LanguageServerState }) {
  const chosen = useSettings(({ settings }) => settings.languageServers);
  const on = isOn(chosen, name);
  const { words, tone } = states[state];
  return (
    <section className="setting row language-server" aria-label={name}>
      <div className="grow">
        <b>
          <ExactText text={name} />
        </b>
        <small className={tone}>{state === 'off' && on ? 'Off in this project' : words}</small>
        <p className="dim">{extensions.join(' ')}</p>
        {program && (
          <p className="dim">
            <ExactCode text={program} />
          </p>
        )}
        {problem && state !== 'untrusted' && (
          <p className={state === 'missing' ? 'dim' : undefined}>
            <ExactText text={problem} />
          </p>
        )}
      </div>
      <Toggle label={`Use the ${name} server`} on={on} onChange={(next) => attempt(switchServer(chosen, name, next))} />
    </section>
  );
}

/** Trust turns on all that the project asks for, so that is shown if there is any. */
function Trust() {
  const trust = usePermissions().value?.trust;
  if (!trust || trust.trusted) return null;
  const text = 'A language server can run a project’s own code, so none starts until you trust this project.';
  const asks = trust.wants.length > 0;
  return (
    <>
      <Callout level={asks ? 'info' : 'warning'} text={text}>
        {!asks && (
          <Button
            needs="project.trust"
            onClick={() => attempt(call('project.trust', { trusted: true, hash: trust.hash }))}
          >
            Trust this project
          </Button>
        )}
      </Callout>
      {asks && <TrustCard trust={trust} />}
    </>
  );
}

export function LanguageServersSection() {
  const sessionId = useSession((session) => session.id);
  const hasProject = useProject(({ project }) => project !== undefined);
  const allOff = useSettings(({ settings }) => settings.languageServers === false);
  const [restarting, setRestarting] = useState(false);
  const { value: servers, problem } = useEngineQuery('languageServers.list', hasProject && { sessionId }, {
    refreshOn: [onStale, onFocus, nowAndThen],
  });
  const restart = async () => {
    setRestarting(true);
    await call('languageServers.restart', { sessionId }).finally(() => setRestarting(false));
    refresh('languageServers.list');
  };
  if (allOff)
    return (
      <SettingRow label="Use language servers" hint="Your settings switch all of them off.">
        <Toggle label="Use language servers" on={false} onChange={() => attempt(writeSetting(['languageServers']))} />
      </SettingRow>
    );
  if (!hasProject) return <p className="dim">Open a project to see its language servers.</p>;
  if (!servers) return <LoadingOrError problem={problem} />;
  const any = (...wanted: string[]) => servers.some(({ state }) => wanted.includes(state));
  return (
    <>
      <p className="dim language-servers-intro">
        After an edit, these tell the agent of the errors that it has caused. They run in the sandbox, and Sightline
        installs none. Add others under <code>languageServers</code> in the settings file.
      </p>
      {any('untrusted') && <Trust />}
      {servers.map((server) => (
        <ServerRow key={server.name} server={server} />
      ))}
      <SettingRow
        label="Restart"
        hint="Ends the servers and forgets their crashes. Each starts again when it is needed."
      >
        <Button
          needs="languageServers.restart"
          disabled={restarting || !any('starting', 'running', 'failed')}
          onClick={() => attempt(restart())}
        >
          Restart the servers
        </Button>
      </SettingRow>
    </>
  );
}
