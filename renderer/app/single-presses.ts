// A double click or a held key presses a button once. The second press would repeat the act, or land on whatever has
// taken the button's place: the next row's button, or the answer to the question that the first press has raised.

const pressable = 'button, [role^="menuitem"]';
/** Switches, steppers and pagers, which are meant to be pressed again and again. */
const repeatable = '[aria-pressed], [aria-expanded], [aria-checked], [data-repeats]';

const doubleClick = { ms: 500, pixels: 5 };

/** Pointer events carry no click count, so a double click is recognised by time and distance. */
const isSecond = (event: PointerEvent, before: PointerEvent) =>
  event.timeStamp - before.timeStamp < doubleClick.ms &&
  Math.hypot(event.clientX - before.clientX, event.clientY - before.clientY) < doubleClick.pixels;

const controlOf = ({ target }: Event) => (target instanceof Element ? target.closest(pressable) : null);

/** Starts ignoring repeated presses, and returns the function that stops doing so. */
export function keepPressesSingle(): () => void {
  const listening = new AbortController();
  let first: Element | null = null;
  const onPress = (event: Event, again: boolean) => {
    const control = controlOf(event);
    if (!again) first = control;
    else if (control && !(control === first && control.matches(repeatable))) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  // A dialog opened by the first press would treat the second as a press outside itself, and close.
  let down: PointerEvent | undefined;
  const onPointerDown = (event: PointerEvent) => {
    if (controlOf(event)) down = event;
    else if (down && isSecond(event, down)) event.stopPropagation();
  };
  const options = { capture: true, signal: listening.signal };
  window.addEventListener('pointerdown', onPointerDown, options);
  window.addEventListener('click', (event) => onPress(event, event.detail > 1), options);
  window.addEventListener('keydown', (event) => event.key === 'Enter' && onPress(event, event.repeat), options);
  return () => listening.abort();
}
