// Pointing at an element to comment on it. This lies over the picture, so the page gets neither the pointer nor a click.

import { type KeyboardEvent, useEffect, useRef, useState } from 'react';
import type { PageState, PickedElement, Point } from '../../src/protocol/commands/preview-pane.ts';
import { focusComposer } from '../composer/focus.ts';
import { Button } from '../controls/buttons.tsx';
import { ErrorText } from '../controls/callout.tsx';
import { chordOf, onChords } from '../controls/keys.ts';
import { attempt } from '../state/alert.ts';
import { addAttachments } from '../state/attachments.ts';
import { call } from '../state/bridge.ts';
import { useModelInfo } from '../state/session-actions.ts';
import { useAction } from '../state/use-action.ts';
import { addToDraft, useFormDraft } from '../state/view.ts';
import { placeOf, pointOf } from './places.ts';

const labelOf = ({ role, name }: PickedElement) => (name ? `${role} “${name}”` : role);

interface CommentProps {
  sessionId?: string;
  element: PickedElement;
  /** The box keeps clear of the element. */
  atTop: boolean;
  onDone(): void;
}

/** The comment joins the message as the user's words. What the page says of the element goes with it as data. */
function Comment({ sessionId, element, atTop, onDone }: CommentProps) {
  const [comment = '', setComment] = useFormDraft(`element:${sessionId ?? 'new'}`);
  const { run, busy, problem } = useAction();
  const sees = useModelInfo()?.vision !== false;
  const add = () =>
    run(async () => {
      const { box: _, picture, ...described } = element;
      const attachments = [await call('attachment.addElement', { sessionId, ...described })];
      if (picture && sees) attachments.push(await call('attachment.add', { name: 'Element.png', base64: picture }));
      addAttachments(sessionId, attachments);
      addToDraft(sessionId, comment);
      setComment(undefined);
      onDone();
      focusComposer();
    });
  return (
    <div className={`stack preview-comment ${atTop ? 'at-top' : ''}`}>
      <b className="clip">{labelOf(element)}</b>
      <textarea
        // biome-ignore lint/a11y/noAutofocus: the user has just asked for this box.
        autoFocus
        className="field"
        rows={2}
        aria-label="Comment"
        placeholder="What should change here?"
        value={comment}
        onChange={({ target }) => setComment(target.value)}
        onKeyDown={onChords({ Enter: add })}
      />
      <ErrorText text={problem?.message} />
      <div className="row">
        <Button primary disabled={busy} onClick={add}>
          Add to the message
        </Button>
        <Button onClick={onDone}>Cancel</Button>
      </div>
    </div>
  );
}

export function Picker({ page: { sessionId, viewport }, onDone }: { page: PageState; onDone(): void }) {
  const [pointed, setPointed] = useState<PickedElement>();
  const [picked, setPicked] = useState<PickedElement & { count: number }>();
  const cover = useRef<HTMLButtonElement>(null);
  const pointer = useRef<{ at?: Point; asking?: boolean }>({}).current;

  useEffect(() => cover.current?.focus(), []);
  useEffect(() => {
    const leave = (event: globalThis.KeyboardEvent) => {
      if (chordOf(event) !== 'Escape') return;
      event.preventDefault();
      onDone();
    };
    addEventListener('keydown', leave, true);
    return () => removeEventListener('keydown', leave, true);
  }, [onDone]);

  /** Only one question is under way at a time, and the last is about where the pointer has come to rest. */
  const follow = async () => {
    pointer.asking = true;
    for (let at = pointer.at; at; at = pointer.at) {
      pointer.at = undefined;
      setPointed(await call('page.pick', { sessionId, at, withPicture: false }));
    }
    pointer.asking = false;
  };
  const choose = async (at?: Point) => {
    const element = await call('page.pick', { sessionId, at, withPicture: true });
    if (element) setPicked((before) => ({ ...element, count: (before?.count ?? 0) + 1 }));
  };
  const onKeyDown: (event: KeyboardEvent) => void = onChords({ Enter: () => attempt(choose()) });

  const marked = picked ?? pointed;
  return (
    <>
      <button
        ref={cover}
        type="button"
        className="preview-cover"
        aria-label="Point at an element, or press Enter for the one that has the focus"
        onMouseMove={(event) => {
          pointer.at = pointOf(event, viewport);
          if (!pointer.asking && !picked) attempt(follow());
        }}
        onWheel={(event) => {
          const wheel = { deltaX: event.deltaX, deltaY: event.deltaY, modifiers: 0, ...pointOf(event, viewport) };
          if (!picked) attempt(call('page.input', { sessionId, input: { type: 'mouseWheel', ...wheel } }));
        }}
        onClick={(event) => attempt(choose(pointOf(event, viewport)))}
        onKeyDown={onKeyDown}
      >
        {marked && <span className="preview-mark" style={placeOf(marked.box, viewport)} />}
      </button>
      {picked ? (
        <Comment
          key={picked.count}
          sessionId={sessionId}
          element={picked}
          atTop={picked.box.y > viewport.height * 0.6}
          onDone={onDone}
        />
      ) : (
        <p className="clip preview-hint">{pointed ? labelOf(pointed) : 'Click an element. Esc cancels.'}</p>
      )}
    </>
  );
}
