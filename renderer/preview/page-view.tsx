// The page's picture, which passes the pointer and the keys on to the page.
import { DropdownMenu } from 'radix-ui';
import {
  type KeyboardEvent,
  type MouseEvent,
  type SyntheticEvent,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import type { Dropdown, PageInput, PageState } from '../../src/protocol/commands/preview-pane.ts';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { inputForKey, modifiersOf } from './page-keys.ts';
import { Picker } from './picker.tsx';
import { placeOf, pointOf } from './places.ts';
import { useFrames } from './use-frames.ts';

const resizeMs = 80;

/** Returns the size of the element, and gives it to a page that fits the pane. */
function useRoom({ sessionId, fitsPane }: PageState) {
  const stage = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      if (entry) setRoom({ width: Math.floor(entry.contentRect.width), height: Math.floor(entry.contentRect.height) });
    });
    if (stage.current) observer.observe(stage.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (!fitsPane || room.width === 0) return;
    const timer = setTimeout(() => attempt(call('page.resize', { sessionId, ...room, fitsPane })), resizeMs);
    return () => clearTimeout(timer);
  }, [sessionId, fitsPane, room]);
  return { stage, room };
}

interface PageViewProps {
  page: PageState;
  picking: boolean;
  onPicked(): void;
}

export function PageView({ page, picking, onPicked }: PageViewProps) {
  const { sessionId, viewport, touched } = page;
  const { stage, room } = useRoom(page);
  const canvas = useRef<HTMLCanvasElement>(null);
  const keys = useRef<HTMLTextAreaElement>(null);
  const [dropdown, setDropdown] = useState<Dropdown>();
  const [touchedBefore] = useState(touched?.count);
  useFrames(sessionId, canvas);

  const send = (input: PageInput) =>
    attempt(call('page.input', { sessionId, input }).then((opened) => opened && setDropdown(opened)));
  const onMouse = (type: 'mousePressed' | 'mouseReleased' | 'mouseMoved') => (event: MouseEvent) => {
    const held = event.buttons & 1 ? 'left' : 'none';
    const button = type === 'mouseMoved' ? held : (['left', undefined, 'right'] as const)[event.button];
    if (type === 'mousePressed') {
      event.preventDefault();
      keys.current?.focus({ preventScroll: true });
    }
    if (button)
      send({ type, button, clickCount: event.detail, modifiers: modifiersOf(event), ...pointOf(event, viewport) });
  };
  const onKey = (event: KeyboardEvent) => {
    const input = inputForKey(event);
    if (!input) return;
    event.preventDefault();
    send(input);
  };
  const onText = ({ currentTarget: box, nativeEvent }: SyntheticEvent<HTMLTextAreaElement>) => {
    if (!box.value || (nativeEvent instanceof InputEvent && nativeEvent.isComposing)) return;
    send({ type: 'text', text: box.value });
    box.value = '';
  };

  const scale = Math.min(1, room.width / viewport.width, room.height / viewport.height);
  return (
    <div ref={stage} className="preview-stage">
      <div className="preview-screen" style={{ width: viewport.width * scale, height: viewport.height * scale }}>
        <canvas
          ref={canvas}
          role="img"
          aria-label="The page"
          style={{ cursor: page.cursor }}
          onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
          onMouseDown={onMouse('mousePressed')}
          onMouseUp={onMouse('mouseReleased')}
          onMouseMove={onMouse('mouseMoved')}
          onWheel={(event) => {
            const { deltaX, deltaY } = event;
            send({ type: 'mouseWheel', deltaX, deltaY, modifiers: 0, ...pointOf(event, viewport) });
          }}
        />
        <textarea
          ref={keys}
          className="preview-keys"
          tabIndex={0}
          aria-label="Keys for the page. F6 leaves it."
          onKeyDown={onKey}
          onKeyUp={onKey}
          onInput={onText}
          onCompositionEnd={onText}
        />
        {touched && touched.count !== touchedBefore && (
          <span key={touched.count} className="preview-touch" style={placeOf(touched, viewport)} />
        )}
        {picking && <Picker page={page} onDone={onPicked} />}
        {dropdown && (
          <DropdownMenu.Root open modal={false} onOpenChange={() => setDropdown(undefined)}>
            <DropdownMenu.Trigger
              className="preview-anchor"
              aria-label="Options"
              style={placeOf(dropdown.box, viewport)}
            />
            <DropdownMenu.Content
              className="menu preview-options"
              align="start"
              onCloseAutoFocus={(event) => {
                event.preventDefault();
                keys.current?.focus();
              }}
            >
              {[...dropdown.options.entries()].map(([index, { label, disabled, selected }]) => (
                <DropdownMenu.Item
                  key={index}
                  className="menu-item"
                  disabled={disabled}
                  onSelect={() => send({ type: 'option', index })}
                >
                  {selected ? <b>{label}</b> : label || '\u00a0'}
                </DropdownMenu.Item>
              ))}
            </DropdownMenu.Content>
          </DropdownMenu.Root>
        )}
      </div>
    </div>
  );
}
