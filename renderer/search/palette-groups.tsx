// The groups of items that the palette shows for a query.
import { Bot, MessageSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SessionPlace } from '../../src/protocol/commands/desktop.ts';
import { type MenuEntry, menus } from '../../src/protocol/menus.ts';
import type { Hit, PassageKind } from '../../src/protocol/search.ts';
import { type FoundSession, holdsAll, patternOf, phrasesOf } from '../../src/protocol/search.ts';
import { ExactText } from '../controls/exact-text.tsx';
import { age } from '../controls/figures.ts';
import { projectAt, usePlace } from '../remote/place.ts';
import { KeysLabel } from '../shortcuts/shortcut-sheet.tsx';
import { call, type Result } from '../state/bridge.ts';
import { useDevice } from '../state/device.ts';
import { engineNow } from '../state/link.ts';
import { useProject } from '../state/project.ts';
import { useSession } from '../state/session.ts';
import { goTo } from './finding.ts';
import type { Searched } from './use-search.ts';

const kinds: Record<PassageKind, string> = {
  message: 'Message',
  answer: 'Answer',
  narration: 'Narration',
  call: 'Call',
  output: 'Output',
  decision: 'Your reply',
  notice: 'Notice',
};

export function Marked({ text, pattern }: { text: string; pattern: RegExp }) {
  let offset = 0;
  return text.split(new RegExp(`(${pattern.source})`, pattern.flags)).map((piece, index) => {
    const Tag = index % 2 === 0 ? 'span' : 'mark';
    offset += piece.length + 1;
    return (
      <Tag key={offset}>
        <ExactText text={piece} />
      </Tag>
    );
  });
}

function Tags({ session: { project, archived, subAgent } }: { session: FoundSession }) {
  const root = useProject((state) => state.project?.root);
  return (
    <>
      {subAgent && <span className="tag">sub-agent</span>}
      {archived && <span className="tag">archived</span>}
      {project !== root && (
        <span className="tag" title={project}>
          in {project.split(/[\\/]/).at(-1)}
        </span>
      )}
    </>
  );
}

export function SessionRow({ session, pattern }: { session: FoundSession; pattern: RegExp }) {
  return (
    <>
      {session.subAgent ? <Bot /> : <MessageSquare />}
      <span className="clip">
        <Marked text={session.title || 'Untitled'} pattern={pattern} />
      </span>
      <Tags session={session} />
      <small className="dim figure palette-end">{age(session.updatedAt, engineNow())}</small>
    </>
  );
}

function HitRow({ hit: { session, kind, at, snippet }, pattern }: { hit: Hit; pattern: RegExp }) {
  return (
    <div className="grow">
      <p className={kind === 'output' ? 'clip mono' : 'clip'}>
        <Marked text={snippet} pattern={pattern} />
      </p>
      <small className="row dim">
        <span className="clip">
          {kinds[kind]} · {session.title || 'Untitled'}
        </span>
        <Tags session={session} />
        <span className="figure palette-end">{age(at, engineNow())}</span>
      </small>
    </div>
  );
}

export interface PaletteItem {
  key: string;
  content: ReactNode;
  take(): Promise<void>;
  /** Puts it in the message that the user is writing. */
  add?(): Promise<void>;
}

function applies({ id, needs }: MenuEntry): boolean {
  const { id: session, state } = useSession.getState();
  const { remote, hasDevContainer } = usePlace.getState();
  const onShow = {
    session,
    turn: state.turn,
    'sub-agent': state.parent,
    'dev-container-file': hasDevContainer,
    'dev-container': remote?.kind === 'devcontainer',
  };
  return id !== 'palette' && (!needs || Boolean(onShow[needs]));
}

/** Commands whose own label matches come before those that match by menu or keyword. */
function commandsFor(query: string): PaletteItem[] {
  const phrases = phrasesOf(query);
  const matches = holdsAll(phrases);
  const { menuEntry } = useDevice.getState();
  return Object.entries(menus)
    .flatMap(([menu, groups]) => groups.flat().flatMap((entry) => menuEntry({ ...entry, menu }) ?? []))
    .filter((entry) => applies(entry) && matches(`${entry.menu} ${entry.label} ${entry.also ?? ''}`))
    .sort((a, b) => Number(matches(b.label)) - Number(matches(a.label)))
    .map((entry) => ({
      key: entry.id,
      take: () => call('window.runAction', { action: entry.id }),
      content: (
        <>
          <small className="dim palette-menu">{entry.menu}</small>
          <span className="grow clip">
            <Marked text={entry.label} pattern={patternOf(phrases)} />
          </span>
          <KeysLabel of={entry} />
        </>
      ),
    }));
}

async function open({ id: sessionId, project: root }: FoundSession, match?: SessionPlace['match']): Promise<void> {
  const destination = { sessionId, match };
  return root === useProject.getState().project?.root
    ? goTo(destination)
    : call('window.goTo', { root: projectAt(root), destination });
}

/** `answer` may belong to an earlier query. Empty groups are left out. */
export function groupsFor(query: string, answer?: Searched<Result<'search.everything'>>): [string, PaletteItem[]][] {
  const isAlike = answer && !answer.query === !query;
  const { sessions = [], hits = [] } = (isAlike && answer.found) || {};
  const pattern = patternOf(phrasesOf(answer?.query ?? ''));
  const titles = sessions.map((session) => ({
    key: session.id,
    take: () => open(session),
    content: <SessionRow session={session} pattern={pattern} />,
  }));
  const passages = hits.map((hit) => ({
    key: `${hit.session.id}:${hit.seq}`,
    take: () => open(hit.session, { seq: hit.seq, phrase: hit.phrase }),
    content: <HitRow hit={hit} pattern={pattern} />,
  }));
  const commands = commandsFor(query);
  const groups = query
    ? { Commands: commands, Sessions: titles, 'In transcripts': passages }
    : { 'Recent sessions': titles.slice(0, 5), Commands: commands };
  return Object.entries(groups).filter(([, items]) => items.length > 0);
}
