import { type KeyboardEvent, useEffect, useMemo, useState } from 'react';
import { isGitScope } from '../../../src/protocol/events/changes.ts';
import { ErrorText } from '../../controls/callout.tsx';
import { ExactCode } from '../../controls/exact-text.tsx';
import { onChords } from '../../controls/keys.ts';
import { useLineThreads } from '../../pull-requests/line-threads.tsx';
import { type Review, warnedFirst } from '../review-choice.ts';
import { ScopeNotes } from '../scope-notes.tsx';
import { setViewed, useViewed } from '../viewed.ts';
import { CommentBox } from './comment-box.tsx';
import { useComments } from './comments.ts';
import { FileDiff } from './file-diff.tsx';
import { currentFile, firstInView, goTo, move, type Place, stops } from './moving.ts';
import type { Layout } from './rows.ts';
import { Scroller } from './when-near.tsx';

interface DiffListProps {
  review: Review;
  layout: Layout;
  place: Place;
}

function useByPath<Item extends { path: string }>(items: Item[]): Map<string, Item[]> {
  return useMemo(() => Map.groupBy(items, ({ path }) => path), [items]);
}

/** The files of one scope. A read that fails leaves the last one standing, so the reader does not lose their place. */
export function DiffList({ review, layout, place }: DiffListProps) {
  const { sessionId, scope, warned, problem } = review;
  const [list, setList] = useState<HTMLElement | null>(null);
  const [changes, setChanges] = useState(review.changes);
  if (review.changes && review.changes !== changes) setChanges(review.changes);
  // A new warning moves its file to the top only while the reader is still there.
  const [ranked, setRanked] = useState(warned);
  useEffect(() => {
    if (!list?.scrollTop) setRanked(warned);
  }, [list, warned]);
  const files = useMemo(() => warnedFirst(changes?.files ?? [], ranked), [changes, ranked]);
  const isViewed = useViewed();
  const comments = useComments(sessionId);
  const notes = useLineThreads(sessionId);
  const [commentsOn, notesOn] = [useByPath(comments), useByPath(notes)];
  const elsewhere = changes ? comments.filter(({ path }) => !files.some((file) => file.path === path)) : [];

  // Each visit brings the keys here.
  useEffect(() => list?.focus({ preventScroll: true }), [list, place]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (!list || (event.target as Element).matches('textarea, select, input:not([type="checkbox"])')) return;
    const toggleViewed = () => {
      const section = currentFile(list);
      const file = files.find(({ path }) => path === section?.dataset.path);
      if (!section || !file) return;
      const next = !isViewed(file) && section.nextElementSibling?.matches(stops.file) && section.nextElementSibling;
      goTo(list, next || section);
      setViewed(file, !isViewed(file));
    };
    const entry = event.key === 'Tab' && event.target === list && firstInView(list);
    onChords({
      ...(entry && { Tab: () => entry.focus() }),
      n: () => move(list, stops.file, 'next'),
      p: () => move(list, stops.file, 'previous'),
      j: () => move(list, stops.hunk, 'next'),
      k: () => move(list, stops.hunk, 'previous'),
      v: toggleViewed,
    })(event);
  };

  return (
    <>
      {changes && problem && <ErrorText text={`This diff may be out of date. ${problem}`} />}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <section ref={setList} className="review-list" aria-label="Diff" tabIndex={0} onKeyDown={onKeyDown}>
        <div className="stack review-end">
          <ScopeNotes review={{ ...review, changes }} />
          {changes && place.path && !files.some(({ path }) => path === place.path) && (
            <>
              <p className="dim">
                <ExactCode text={place.path} /> is not among these changes.
              </p>
              {notesOn.get(place.path)?.map(({ id, content }) => (
                <div key={id}>{content}</div>
              ))}
            </>
          )}
        </div>
        <Scroller value={list}>
          {/* Waiting for the list spares every file a second render. */}
          {list &&
            files.map((file) => (
              <FileDiff
                key={file.path}
                sessionId={sessionId}
                scope={scope}
                file={file}
                layout={layout}
                viewed={isViewed(file)}
                warnings={warned.get(file.path)}
                comments={commentsOn.get(file.path)}
                notes={notesOn.get(file.path)}
                place={place.path === file.path ? place : undefined}
              />
            ))}
        </Scroller>
        <div className={files.length > 0 ? 'stack review-end review-tail' : 'stack review-end'}>
          {elsewhere.map((comment) => (
            <CommentBox key={comment.id} sessionId={sessionId} comment={comment} />
          ))}
          {files.length > 0 && !isGitScope(scope) && (
            <small className="dim">
              Not covered: secret files, files over 8 MB, and what a command does to ignored files or outside the
              project.
            </small>
          )}
        </div>
      </section>
    </>
  );
}
