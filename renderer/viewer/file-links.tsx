// Paths in text become links to the viewer, once the engine has said that there is such a file.
import './viewer.css';
import { createContext, type ReactNode, use, useEffect, useMemo, useState } from 'react';
import { type FileMention, fileMentions, wholeMention } from '../../src/protocol/text/mentions.ts';
import { ExactText } from '../controls/exact-text.tsx';
import { holdsMod, isMac } from '../controls/keys.ts';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { openInEditor, viewFile } from './viewing.ts';

/** Around the words of another session, whose paths could lead to the wrong files here. */
export const OfOtherSession = createContext(false);

const hint = `View the file. With ${isMac ? 'Command' : 'Ctrl'}, open it in your editor.`;

/** The path is in the open session's folder, unless another session is named. */
type Linked = Pick<FileMention, 'path' | 'line'> & { sessionId?: string };

export function followMention(
  { path, line, sessionId = useSession.getState().id }: Linked,
  click: Pick<MouseEvent, 'ctrlKey' | 'metaKey'>,
): void {
  (holdsMod(click) ? openInEditor : viewFile)({ sessionId, path, line });
}

/** Keeps the mentions that name a file in the open session's folder. If that cannot be read, none are kept. */
export async function thatExist(mentions: FileMention[]): Promise<FileMention[]> {
  if (mentions.length === 0) return [];
  const paths = [...new Set(mentions.map(({ path }) => path))];
  const existing = await call('files.existing', { sessionId: useSession.getState().id, paths }).catch(
    (): string[] => [],
  );
  return mentions.filter(({ path }) => existing.includes(path));
}

/** With `whole`, the text may be one path from end to end. */
export function useFilesIn(text: string, whole?: boolean): FileMention[] {
  const mentions = useMemo(() => [(whole && wholeMention(text)) || [], fileMentions(text)].flat(), [text, whole]);
  const [existing, setExisting] = useState<string[]>([]);
  // The effect depends on the mentions' value, so streaming text asks again only when they change.
  const named = JSON.stringify(use(OfOtherSession) ? [] : mentions);
  useEffect(() => {
    let current = true;
    void thatExist(JSON.parse(named)).then(
      (found) => current && found.length > 0 && setExisting(found.map(({ path }) => path)),
    );
    return () => {
      current = false;
    };
  }, [named]);
  const found = mentions.filter(({ path }) => existing.includes(path));
  return found[0]?.start === 0 && found[0].end === text.length ? [found[0]] : found;
}

export function FileLink({ mention, children }: { mention: Linked; children: ReactNode }) {
  return (
    <button type="button" className="file-link" title={hint} onClick={(event) => followMention(mention, event)}>
      {children}
    </button>
  );
}

/** A link for use inside a button, which cannot hold another. The caller must offer the keyboard an alternative. */
function NestedFileLink({ mention, children }: Parameters<typeof FileLink>[0]) {
  return (
    <span
      className="file-link"
      title={hint}
      onClickCapture={(event) => {
        event.stopPropagation();
        followMention(mention, event);
      }}
    >
      {children}
    </span>
  );
}

interface LinkedTextProps {
  text: string;
  whole?: boolean;
  /** Draws hidden characters as their codes. */
  exact?: boolean;
  inButton?: boolean;
}

export function LinkedText({ text, whole, exact, inButton }: LinkedTextProps) {
  const mentions = useFilesIn(text, whole);
  const Link = inButton ? NestedFileLink : FileLink;
  const piece = (start = 0, end?: number) =>
    exact ? <ExactText key={`text ${start}`} text={text.slice(start, end)} /> : text.slice(start, end);
  return [
    ...mentions.flatMap((mention, index) => [
      piece(mentions[index - 1]?.end, mention.start),
      <Link key={mention.start} mention={mention}>
        {piece(mention.start, mention.end)}
      </Link>,
    ]),
    piece(mentions.at(-1)?.end),
  ];
}
