import { CopyButton } from '../controls/buttons.tsx';
import './permissions.css';
import { Popover } from 'radix-ui';
import type { Mode, SandboxStatus } from '../../src/protocol/approvals.ts';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { useConfig } from '../state/session-actions.ts';
import { openSettings } from '../state/settings.ts';
import { neverChanges, useReading } from '../state/use-reading.ts';
import { usePermissions } from './use-permissions.ts';

const probe = () => call('sandbox.status', {});

/** `mode` is absent for a sub-agent, which follows its parent's. */
function describe(status: SandboxStatus, mode: Mode | undefined, hostsAllowed: boolean) {
  if (!status.available) return { safe: false, label: 'No sandbox', detail: status.problem };
  if (!mode)
    return {
      safe: true,
      label: 'Sandboxed as its parent',
      detail: 'A sub-agent’s commands run under the mode and rules of the session that started it.',
    };
  if (mode === 'full')
    return {
      safe: false,
      label: 'Writes and network open',
      detail:
        'In Full mode, commands can write outside the project and reach any host. Deny rules hold, and secret files stay masked.',
    };
  if (mode === 'plan')
    return {
      safe: true,
      label: 'Sandboxed, read-only',
      detail: 'In Plan mode, the agent cannot change the project. Secret files are masked.',
    };
  return {
    safe: true,
    label: hostsAllowed ? 'Sandboxed, allowed hosts only' : 'Sandboxed, no network',
    detail:
      'Commands can write only to the project, temporary folders and package caches, and reach only hosts that you allow. Secret files are masked.',
  };
}

export function SandboxState() {
  const { value, problem } = useReading(probe, neverChanges);
  const { mode } = useConfig();
  const isSubAgent = useSession(({ state }) => state.parent !== undefined);
  const rules = usePermissions().value?.rules ?? [];
  const status = problem ? { available: false as const, problem } : value;
  if (!status) return <span>Checking the sandbox…</span>;
  const hostsAllowed = rules.some(({ rule, effect }) => effect === 'allow' && /^(?:host|registry)\(/.test(rule));
  const { safe, label, detail } = describe(status, isSubAgent ? undefined : mode, hostsAllowed);
  return (
    <Popover.Root>
      <Popover.Trigger className={`row sandbox-state ${safe ? 'good' : 'asking'}`}>
        <span className={safe ? 'dot done' : 'dot waiting'} /> {label}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="menu sandbox-detail"
          aria-label="Sandbox"
          side="top"
          sideOffset={8}
          collisionPadding={8}
        >
          <div className="row">
            <b className="grow">{status.available ? label : 'Commands run with all your rights'}</b>
            {!status.available && <CopyButton small text={detail} label="Copy the error" />}
          </div>
          <p className="dim">{detail}</p>
          <Popover.Close className="link" onClick={() => openSettings('permissions')}>
            Permissions…
          </Popover.Close>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
