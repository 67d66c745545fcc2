import '../../code/code.css';
import './diff.css';
import { ListTree } from 'lucide-react';
import { Popover } from 'radix-ui';
import { useCallback, useState } from 'react';
import { BesideFrame } from '../../beside/beside-frame.tsx';
import { IconButton } from '../../controls/buttons.tsx';
import { type Choice, Segments } from '../../controls/choices.tsx';
import { useSession } from '../../state/session.ts';
import { remember, useView } from '../../state/view.ts';
import { FileList } from '../file-list.tsx';
import { type Review, useHeldChoice, useReview } from '../review-choice.ts';
import { ScopeMenu } from '../scope-menu.tsx';
import { DiffList } from './diff-list.tsx';
import { DiffFoot } from './foot.tsx';
import type { Place } from './moving.ts';
import type { Layout } from './rows.ts';

const layouts: Choice<Layout>[] = [
  { value: 'unified', label: 'Unified' },
  { value: 'split', label: 'Split' },
];

/** Two columns are offered from the first of these widths, and are the default from the second. */
const splitWidths = [560, 1000];

/** Returns how many of those widths an element reaches, and the ref for that element. */
function useRoom() {
  const [room, setRoom] = useState(1);
  const ref = useCallback((element: HTMLElement | null) => {
    if (!element) return;
    const measure = () => setRoom(splitWidths.filter((width) => element.clientWidth >= width).length);
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  return [room, ref] as const;
}

/** The tab's list again, for when the side panel is closed or shows something else. */
function GoToFile({ review: { changes, warned }, onPick }: { review: Review; onPick(path: string): void }) {
  const [open, setOpen] = useState(false);
  if (!changes || changes.files.length < 2) return null;
  const pick = (path: string) => {
    setOpen(false);
    onPick(path);
  };
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <IconButton icon={ListTree} label="Go to a file" />
      </Popover.Trigger>
      <Popover.Content
        className="menu diff-files"
        aria-label="Go to a file"
        align="end"
        collisionPadding={8}
        // A file that was picked has taken the focus.
        onCloseAutoFocus={(event) => document.activeElement?.matches('.review-list') && event.preventDefault()}
      >
        <FileList files={changes.files} warned={warned} onPick={pick} />
      </Popover.Content>
    </Popover.Root>
  );
}

export function DiffPane({ place: given }: { place: Place }) {
  const sessionId = useSession((session) => session.id);
  const review = useReview(sessionId);
  useHeldChoice(sessionId);
  const [room, measured] = useRoom();
  const chosen = useView((view) => view.diffLayout);
  const layout = room === 0 ? 'unified' : (chosen ?? (room === 1 ? 'unified' : 'split'));
  const [picked, setPicked] = useState<{ after: Place; place: Place }>();
  const tools = (
    <>
      <ScopeMenu review={review} />
      {room > 0 && (
        <Segments label="Layout" value={layout} choices={layouts} onChange={(next) => remember('diffLayout', next)} />
      )}
      <GoToFile review={review} onPick={(path) => setPicked({ after: given, place: { path } })} />
    </>
  );
  return (
    <BesideFrame label="Review of changes" title="Changes" tools={tools}>
      <div ref={measured} className="review-body">
        <DiffList
          key={`${review.choice} ${review.paths?.[0]}`}
          review={review}
          layout={layout}
          place={picked?.after === given ? picked.place : given}
        />
      </div>
      <DiffFoot review={review} />
    </BesideFrame>
  );
}
