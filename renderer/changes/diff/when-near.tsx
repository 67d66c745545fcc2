// Only what is near the view is drawn, and the rest is empty boxes of the same height. The browser's own scroll
// anchoring then holds the view still when something above it is drawn or edited, which a virtual list would not.
import { createContext, type ReactNode, use, useEffect, useRef, useState } from 'react';

/** The element that scrolls. */
export const Scroller = createContext<HTMLElement | null>(null);

type Listener = (entry: IntersectionObserverEntry) => void;
const listeners = new WeakMap<Element, Listener>();
const observers = new WeakMap<Element, IntersectionObserver>();

function watch(root: Element, box: Element, listener: Listener): () => void {
  const tell = (entries: IntersectionObserverEntry[]) => {
    for (const entry of entries) listeners.get(entry.target)?.(entry);
  };
  const observer = observers.get(root) ?? new IntersectionObserver(tell, { root, rootMargin: '900px 0px' });
  observers.set(root, observer);
  listeners.set(box, listener);
  observer.observe(box);
  return () => observer.unobserve(box);
}

interface WhenNearProps {
  /** The height to keep free until it has been drawn once. */
  estimate: number;
  /** Draws it wherever it is, since it holds something that must not be lost. */
  always?: boolean;
  children: ReactNode;
}

export function WhenNear({ estimate, always, children }: WhenNearProps) {
  const root = use(Scroller);
  const box = useRef<HTMLDivElement>(null);
  const [near, setNear] = useState(false);
  const measured = useRef<number>(undefined);
  useEffect(() => {
    if (!root || !box.current) return;
    return watch(root, box.current, ({ isIntersecting, target, boundingClientRect }) => {
      if (!target.firstElementChild?.matches('.diff-room')) measured.current = boundingClientRect.height;
      // The keys would stop working if the focus went with what is taken down.
      if (
        !isIntersecting &&
        target.contains(document.activeElement) &&
        document.activeElement?.matches('button, [type="checkbox"]')
      )
        root.focus({ preventScroll: true });
      setNear(isIntersecting);
    });
  }, [root]);
  // The box itself gets no height, since the browser does not anchor to an element whose style has just changed.
  return (
    <div ref={box}>
      {near || always ? children : <div className="diff-room" style={{ height: measured.current ?? estimate }} />}
    </div>
  );
}
