// What the palette offers for a query.
import type { ReactNode } from 'react';
import type { Destination } from '../../src/protocol/commands/desktop.ts';
import { type MenuEntry, menus } from '../../src/protocol/menus.ts';
import { type FoundSession, holdsAll, patternOf, phrasesOf } from '../../src/protocol/search.ts';
import { KeysLabel } from '../shortcuts/keys-label.tsx';
import { call, type Result } from '../state/bridge.ts';
import { useProject } from '../state/project.ts';
import { useSession } from '../state/session.ts';
import { goTo } from './finding.ts';
import { HitRow, Marked, SessionRow } from './palette-rows.tsx';
import type { Searched } from './use-search.ts';

export interface Offer {
  key: string;
  content: ReactNode;
  take(): Promise<void>;
}

function applies({ id, needs }: MenuEntry): boolean {
  const { id: session, state } = useSession.getState();
  return id !== 'palette' && (!needs || Boolean({ session, turn: state.turn, 'sub-agent': state.parent }[needs]));
}

/** Those whose own name matches come first. */
function commandsFor(query: string): Offer[] {
  const phrases = phrasesOf(query);
  const matches = holdsAll(phrases);
  return Object.entries(menus)
    .flatMap(([menu, groups]) => groups.flat().map((entry) => ({ ...entry, menu })))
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

function open({ id: sessionId, project: root }: FoundSession, match?: Destination['match']): Promise<void> {
  const destination = { sessionId, match };
  return root === useProject.getState().project?.root ? goTo(destination) : call('window.goTo', { root, destination });
}

/** `answer` may be that to an earlier query. Empty groups are left out. */
export function groupsFor(query: string, answer?: Searched<Result<'search.everything'>>): [string, Offer[]][] {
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
  return Object.entries(groups).filter(([, offers]) => offers.length > 0);
}
