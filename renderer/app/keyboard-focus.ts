// Restores the keyboard focus when it is lost, and moves it from pane to pane.
import { composerId, focusComposer } from '../composer/focus.ts';
import { chordOf } from '../controls/keys.ts';

/** Each entry is a pane's selector, then those of its focus targets, best first. The panes are in screen order. */
const panes = [
  ['.sidebar', '[aria-current="true"]', '.button'],
  ['.other-agents', '.log-head', 'button'],
  ['.transcript', '.transcript-list'],
  ['.approval', 'input:enabled'],
  ['.composer', `#${composerId}`],
  ['.terminal-pane', 'textarea', 'button'],
  ['.beside', '[tabindex="0"]', 'button'],
  ['.side-panel', '[role="tab"][data-state="active"]'],
] as const;

const inDialog = (element: Element | null) => Boolean(element?.closest('[role="dialog"]'));

function moveToPane(offset: 1 | -1): void {
  const stops = panes.flatMap(([selector, ...targets]) => {
    const pane = document.querySelector(selector);
    const target = targets.map((inner) => pane?.querySelector<HTMLElement>(inner)).find(Boolean);
    return pane && target ? [{ pane, target }] : [];
  });
  // An approval lies inside the transcript, so the last pane that holds the focus is the innermost.
  const here = stops.findLastIndex(({ pane }) => pane.contains(document.activeElement));
  if (here < 0) focusComposer();
  else stops.at((here + offset) % stops.length)?.target.focus();
}

function onKeyDown(event: KeyboardEvent): void {
  const chord = chordOf(event);
  if ((chord !== 'F6' && chord !== 'Shift+F6') || inDialog(document.activeElement)) return;
  event.preventDefault();
  moveToPane(chord === 'F6' ? 1 : -1);
}

/**
 * F6 goes to the next pane. When the focused control is removed, the keyboard returns to where it was before the
 * dialog, or to the list or panel around the control, or else to the message box. Returns the function that stops it.
 */
export function manageKeyboardFocus(): () => void {
  const listening = new AbortController();
  let focused: HTMLElement | undefined;
  let outsideDialogs: HTMLElement | undefined;
  let fallbacks: (HTMLElement | null | undefined)[] = [];
  const recover = () => {
    if (document.activeElement !== document.body) return;
    const fallback = fallbacks.find((element) => element?.isConnected);
    if (fallback) fallback.focus({ preventScroll: true });
    else focusComposer();
  };
  // Removing an element raises no dependable focus event.
  const removals = new MutationObserver(() => {
    if (focused?.isConnected) return;
    removals.disconnect();
    requestAnimationFrame(recover);
  });
  const onFocus = ({ target }: FocusEvent) => {
    if (!(target instanceof HTMLElement)) return;
    focused = target;
    if (!inDialog(target)) outsideDialogs = target;
    fallbacks = [
      target.closest<HTMLElement>('.transcript-list, [data-virtuoso-scroller], [role="tabpanel"]'),
      outsideDialogs,
    ];
    if (target.id === composerId) removals.disconnect();
    else removals.observe(document.body, { childList: true, subtree: true });
  };
  window.addEventListener('focusin', onFocus, { signal: listening.signal });
  window.addEventListener('keydown', onKeyDown, { signal: listening.signal });
  return () => {
    listening.abort();
    removals.disconnect();
  };
}
