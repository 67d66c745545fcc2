import type { ReactNode } from 'react';
import { Folded } from './folded.tsx';

interface LineProps {
  label: string;
  action?: ReactNode;
  /** It goes on from the line above, whose label is the same. */
  continues?: boolean;
  children: ReactNode;
}

export function Line({ label, action, continues, children }: LineProps) {
  return (
    <div className={continues ? 'receipt-line continued' : 'receipt-line'}>
      <dt>{label}</dt>
      <dd>
        <div className="grow">{children}</div>
        {action}
      </dd>
    </div>
  );
}

/** A line with nothing to say is left out. */
export function ListLine<Item>({ label, ...list }: { label: string } & Parameters<typeof Folded<Item>>[0]) {
  if (list.items.length === 0) return null;
  return (
    <Line label={label}>
      <Folded {...list} id={`${list.id}:${label}`} />
    </Line>
  );
}
