import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { Group, Panel, Separator, usePanelRef } from 'react-resizable-panels';
import { ErrorBoundary } from '../controls/error-boundary.tsx';
import { useNarrow } from '../narrow/screen.ts';
import { useCentre } from '../state/centre.ts';
import { onSessionChange } from '../state/session.ts';
import { remember, useView } from '../state/view.ts';
import { closeBeside, followWindowWidth, useBeside } from './beside.ts';

onSessionChange(closeBeside);
useCentre.subscribe(({ shows }) => shows === 'session' || closeBeside());
followWindowWidth();

export function BesideHost() {
  const top = useBeside();
  const shown = useNarrow() && top.under ? [top.under, top] : [top];
  return shown.map(({ kind = '', content }) => <ErrorBoundary key={kind}>{content}</ErrorBoundary>);
}

const leastSession = 440;

/** The session keeps its share of the whole window, so that room from a folded pane goes to what is beside it. */
export function SessionAndBeside({ session }: { session: ReactNode }) {
  const isOpen = useBeside(({ kind }) => kind !== undefined);
  const panel = usePanelRef();
  const group = useRef<HTMLDivElement>(null);
  // Content that scrolls to a line as it mounts would miss it if its lines were then to wrap differently.
  const [hasWidth, setHasWidth] = useState(false);
  useLayoutEffect(() => {
    if (!isOpen) return;
    let frame = 0;
    // The group knows of its second panel, or of its new width, only once that has been laid out.
    const fit = () => {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => {
        panel.current?.resize(Math.max(leastSession, innerWidth * (useView.getState().sessionShare ?? 0.3)));
        setHasWidth(true);
      });
    };
    fit();
    const resizing = new ResizeObserver(fit);
    if (group.current) resizing.observe(group.current);
    return () => {
      setHasWidth(false);
      resizing.disconnect();
      cancelAnimationFrame(frame);
    };
  }, [isOpen, panel]);
  return (
    <Group
      elementRef={group}
      onLayoutChanged={(_, { isUserInteraction }) =>
        isUserInteraction && panel.current && remember('sessionShare', panel.current.getSize().inPixels / innerWidth)
      }
    >
      <Panel
        id="session-column"
        panelRef={panel}
        minSize={leastSession}
        groupResizeBehavior={isOpen ? 'preserve-pixel-size' : undefined}
      >
        {session}
      </Panel>
      {isOpen && (
        <>
          <Separator className="divider" aria-label="Resize what is beside the session" />
          <Panel id="beside" defaultSize="60%" minSize={320}>
            {hasWidth && <BesideHost />}
          </Panel>
        </>
      )}
    </Group>
  );
}
