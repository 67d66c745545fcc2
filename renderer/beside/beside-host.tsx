import { type ReactNode, useLayoutEffect, useState } from 'react';
import { Group, Panel, Separator, usePanelRef } from 'react-resizable-panels';
import { ErrorBoundary } from '../controls/error-boundary.tsx';
import { useCentre } from '../state/centre.ts';
import { onSessionChange } from '../state/session.ts';
import { remember, useView } from '../state/view.ts';
import { closeBeside, fitBeside, useBeside } from './beside.ts';

onSessionChange(closeBeside);
useCentre.subscribe(({ shows }) => shows === 'session' || closeBeside());
addEventListener('resize', fitBeside);

export function BesideHost() {
  const { kind, content } = useBeside();
  return <ErrorBoundary key={kind}>{content}</ErrorBoundary>;
}

const leastSession = 440;

/** The session keeps its width in pixels, and remembers it, so that room from a folded pane goes to what is beside it. */
export function SessionAndBeside({ session }: { session: ReactNode }) {
  const isOpen = useBeside(({ kind }) => kind !== undefined);
  const panel = usePanelRef();
  // Content that scrolls to a line as it mounts would miss it if its lines were then to wrap differently.
  const [hasWidth, setHasWidth] = useState(false);
  useLayoutEffect(() => {
    if (!isOpen) return;
    // The group knows of its second panel only after this commit.
    const frame = requestAnimationFrame(() => {
      panel.current?.resize(useView.getState()['size:session'] ?? Math.max(leastSession, innerWidth * 0.3));
      setHasWidth(true);
    });
    return () => {
      cancelAnimationFrame(frame);
      setHasWidth(false);
    };
  }, [isOpen, panel]);
  return (
    <Group
      onLayoutChanged={(_, { isUserInteraction }) =>
        isUserInteraction && remember('size:session', panel.current?.getSize().inPixels)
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
