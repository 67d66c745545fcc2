import type { ReactNode } from 'react';
import { Folded } from './folded.tsx';

export function Line({ label, action, children }: { label: string; action?: ReactNode; children: ReactNode }) {
  return (
    <div className="receipt-line">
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
