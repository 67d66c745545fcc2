import './inbox.css';
import { ArrowRight, Folder, SquareTerminal } from 'lucide-react';
import { useEffect, useState } from 'react';
import { useShallow } from 'zustand/react/shallow';
import type { ProjectOverview } from '../../src/protocol/commands/overview.ts';
import type { WaitingApproval } from '../../src/protocol/commands/permissions.ts';
import type { TerminalInfo } from '../../src/protocol/terminals.ts';
import { ApprovalCard, ignoreInputMs } from '../approval/approval-view.tsx';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { ErrorBoundary } from '../controls/error-boundary.tsx';
import { ExactCode } from '../controls/exact-text.tsx';
import { useSession } from '../state/session.ts';
import { openSession, useSessionList } from '../state/session-list.ts';
import { pathTo } from '../state/session-tree.ts';
import { showTerminal } from '../state/terminals.ts';
import { Sentence } from '../transcript/narration-row.tsx';
import { OfOtherSession } from '../viewer/file-links.tsx';
import { showInbox, visitProject } from './state.ts';

/** The commands that wait for the user to type, in all of the project's sessions. */
export const usePrompts = (): TerminalInfo[] =>
  useSessionList(
    useShallow(({ nodes }) => [...nodes.values()].flatMap(({ session, prompts }) => (session.parentId ? [] : prompts))),
  );

/** `project` is given only for what comes from another project than the window's own. */
interface From {
  project?: ProjectOverview;
}

const pathWords = (titles: string[]) => titles.map((title) => title || 'Untitled').join(' › ');
const nameOf = (who: string, project?: ProjectOverview) => (project ? `${who}, in ${project.label}` : who);

function Who({ who, project, does }: From & { who: string; does: string }) {
  return (
    <>
      <span className="dot waiting" />
      {project && (
        <span className="tag waiting-project" title={project.root}>
          <Folder />
          <span className="clip">{project.label}</span>
        </span>
      )}
      <p className="grow">
        <b>{who}</b> <span className="dim">{does}</span>
      </p>
    </>
  );
}

function Prompt({ who, title, project, onAnswer }: From & { who: string; title: string; onAnswer(): void }) {
  return (
    <article className="waiting-item" aria-label={nameOf(who, project)}>
      <div className="row waiting-who">
        <Who who={who} project={project} does="has a command that waits for you to type" />
      </div>
      <div className="row">
        <ExactCode className="grow clip" title={title} text={title} />
        <Button onClick={onAnswer}>
          <SquareTerminal /> Answer in the terminal
        </Button>
      </div>
    </article>
  );
}

/** Shows a command that waits for input, outside its own session, with a button that opens its terminal. */
export function WaitingPrompt({ terminal: { id, sessionId, title } }: { terminal: TerminalInfo }) {
  const who = useSessionList(({ nodes }) => pathWords(pathTo(nodes, sessionId).map(({ session }) => session.title)));
  const answer = () => {
    showInbox(false);
    openSession(sessionId);
    showTerminal(id);
  };
  return <Prompt who={who} title={title} onAnswer={answer} />;
}

export function OtherPrompt({ project, prompt }: Required<From> & { prompt: ProjectOverview['prompts'][number] }) {
  const { sessionId, terminalId, title, path } = prompt;
  const answer = () => visitProject(project, { sessionId, terminalId });
  return <Prompt who={pathWords(path)} title={title} project={project} onAnswer={answer} />;
}

/** A card that moves under the pointer ignores a click meant for the one before. Typing in it goes on. */
function useHasJustMoved(place?: number): boolean {
  const [settled, setSettled] = useState(place);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(place), ignoreInputMs);
    return () => clearTimeout(timer);
  }, [place]);
  return settled !== place;
}

/** Shows an approval outside its own transcript, with the session that asks and its narration. */
export function WaitingItem(props: WaitingApproval & From & { place?: number }) {
  const { approval, path, narration, project, place } = props;
  const hasJustMoved = useHasJustMoved(place);
  const who = pathWords(path.map(({ title }) => title));
  const { sessionId } = approval;
  const isOpenSession = useSession(({ id }) => id === sessionId && !project);
  const visit = () => {
    if (project) return visitProject(project, { sessionId });
    showInbox(false);
    openSession(sessionId);
  };
  return (
    <article className={hasJustMoved ? 'waiting-item just-moved' : 'waiting-item'} aria-label={nameOf(who, project)}>
      <div className="row waiting-who">
        <Who who={who} project={project} does="asks" />
        <LinkButton className="row" onClick={visit}>
          Open <ArrowRight />
        </LinkButton>
      </div>
      <ErrorBoundary>
        <OfOtherSession value={!isOpenSession}>
          {narration && <Sentence narration={narration} />}
          <ApprovalCard sessionId={sessionId} approval={approval} project={project?.root} />
        </OfOtherSession>
      </ErrorBoundary>
    </article>
  );
}
