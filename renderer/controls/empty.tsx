import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

/** A place that has nothing to show yet. `children` say what will appear there. */
export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }) {
  return (
    <div className="empty">
      <Icon />
      <b>{title}</b>
      <p className="dim">{children}</p>
    </div>
  );
}
