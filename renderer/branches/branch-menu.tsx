import './branches.css';
import { Command } from 'cmdk';
import { ArrowDown, ArrowUp, Check, GitBranch, type LucideIcon, Plus, RefreshCw } from 'lucide-react';
import { Popover } from 'radix-ui';
import { useState } from 'react';
import type { BranchState, ListedBranch } from '../../src/protocol/commands/branches.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import { ErrorText } from '../controls/callout.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { keepWhileComposing } from '../controls/keys.ts';
import { PopoverMenu } from '../controls/popover.tsx';
import { useOffers } from '../state/device.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';
import { onBranchChange, runGit, showBranchMenu, useBranch, useBranchWork } from './branch-work.ts';
import { GitActivity } from './git-activity.tsx';

const mostShown = 100;

const choose: typeof runGit = (...request) => {
  showBranchMenu(false);
  runGit(...request);
};

const fullName = ({ name, remote }: ListedBranch) => (remote ? `${remote}/${name}` : name);

function Action({ icon: Icon, label, hint, run }: { icon: LucideIcon; label: string; hint?: string; run(): void }) {
  return (
    <Command.Item className="menu-item" value={`: ${label}`} onSelect={run}>
      <Icon />
      <span className="grow clip">{label}</span>
      {hint && <small className="dim figure">{hint}</small>}
    </Command.Item>
  );
}

function RemoteActions({ state: { branch, upstream, remote, remotes, ahead, behind } }: { state: BranchState }) {
  const waiting = (count: number) => (count > 0 ? counted(count, 'commit') : undefined);
  return (
    <>
      <Action icon={RefreshCw} label="Fetch" run={() => choose('menu', 'branch.fetch', {})} />
      {branch && (
        <Action
          icon={ArrowDown}
          label={upstream ? `Pull from ${upstream}` : 'Pull'}
          hint={waiting(behind)}
          run={() => choose('menu', 'branch.pull', {})}
        />
      )}
      {branch &&
        remotes
          .toSorted((a, b) => Number(b === remote) - Number(a === remote))
          .map((name) => (
            <Action
              key={name}
              icon={ArrowUp}
              label={`Push to ${name}`}
              hint={name === remote ? waiting(ahead) : undefined}
              run={() => choose('menu', 'branch.push', { remote: name })}
            />
          ))}
    </>
  );
}

function Branches({ sessionId, state }: { sessionId?: string; state: BranchState }) {
  const { value: branches, problem } = useEngineQuery('branch.list', { sessionId }, { refreshOn: [onBranchChange] });
  const [search, setSearch] = useState('');
  const typed = search.trim().replace(/\s+/g, '-');
  const words = search.toLowerCase().split(/\s+/);
  const isTyped = (one: ListedBranch) => one.name === typed || fullName(one) === typed;
  const found = (branches ?? [])
    .filter((one) => words.every((word) => fullName(one).toLowerCase().includes(word)))
    .sort((a, b) => Number(isTyped(b)) - Number(isTyped(a)));
  return (
    <Command className="branch-list" label="Find or create a branch" shouldFilter={false} vimBindings={false}>
      <Command.Input
        className="bare-field"
        autoFocus
        value={search}
        onValueChange={setSearch}
        placeholder="Find a branch, or name a new one"
      />
      <Command.List>
        {!typed && state.remotes.length > 0 && <RemoteActions state={state} />}
        {found.length > 0 && (
          <Command.Group heading="Switch to">
            {found.slice(0, mostShown).map((one) => (
              <Command.Item
                key={`${one.remote} ${one.name}`}
                className="menu-item"
                value={`${one.remote} ${one.name}`}
                title={one.worktree}
                onSelect={() => choose('menu', 'branch.switch', { name: one.name, remote: one.remote })}
              >
                <span className="grow clip">
                  <ExactText text={fullName(one)} />
                </span>
                {one.current && <Check aria-label="Checked out" />}
                {one.worktree && <small className="dim figure">in a worktree</small>}
              </Command.Item>
            ))}
          </Command.Group>
        )}
        {branches && typed && !found.some(isTyped) && (
          <Action icon={Plus} label={`Create ${typed}`} run={() => choose('menu', 'branch.create', { name: typed })} />
        )}
      </Command.List>
      {found.length > mostShown && <small className="branch-note dim">Search to find the rest.</small>}
      <ErrorText text={problem} />
    </Command>
  );
}

function standingOf({ branch, head, upstream, ahead, behind }: BranchState) {
  const name = branch ?? `Detached at ${head?.slice(0, 7)}`;
  const words = [
    ahead > 0 && `${counted(ahead, 'commit')} ahead`,
    behind > 0 && `${counted(behind, 'commit')} behind ${upstream}`,
  ];
  const arrows = `${ahead > 0 ? ` ↑${ahead}` : ''}${behind > 0 ? ` ↓${behind}` : ''}`;
  return { name, arrows, label: [`Branch: ${name}`, ...words.filter(Boolean)].join(', ') };
}

/** The branch in the status bar. It opens a menu to switch, create, fetch, pull and push. */
export function BranchMenu({ sessionId }: { sessionId?: string }) {
  const { value: state, problem } = useBranch(sessionId);
  const { menuOpen = false, place, inChanges } = useBranchWork();
  const mayAct = useOffers('branch.switch');
  const showsActivity = place === 'menu' || !inChanges;
  if (problem)
    return (
      <span className="asking" title={problem}>
        Branch unknown
      </span>
    );
  if (!state) return null;
  const { name, arrows, label } = standingOf(state);
  return (
    <>
      <Popover.Root open={menuOpen} onOpenChange={showBranchMenu}>
        <Popover.Trigger className="row status-branch" aria-label={label} title={label} disabled={!mayAct}>
          <GitBranch />
          <span className="clip">
            <ExactText text={name} />
          </span>
          {arrows}
        </Popover.Trigger>
        <PopoverMenu
          className="branch-menu"
          aria-label="Branches"
          side="top"
          align="start"
          onEscapeKeyDown={keepWhileComposing}
        >
          <Branches sessionId={sessionId} state={state} />
        </PopoverMenu>
      </Popover.Root>
      {showsActivity && !menuOpen && <GitActivity sessionId={sessionId} place="menu" />}
    </>
  );
}
