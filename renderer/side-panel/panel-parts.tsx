import type { ReactNode } from 'react';

export const percent = (share: number): string => `${Math.round(100 * share)}%`;

/** The accent colour at a strength from 0 to 100. */
export const tint = (strength: number): string => `color-mix(in srgb, var(--accent) ${strength}%, var(--bg))`;

export function PanelSection({ title, action, children }: { title: string; action?: ReactNode; children: ReactNode }) {
  return (
    <section aria-label={title}>
      <div className="row panel-heading">
        <h2 className="caption grow">{title}</h2>
        {action}
      </div>
      {children}
    </section>
  );
}

/** A row of a `dl.figures`. With a `colour` it is also a chart's key. */
export function Figure({
  label,
  hint,
  colour,
  children,
}: {
  label: string;
  hint?: string;
  colour?: string;
  children: ReactNode;
}) {
  return (
    <div className="row" title={hint}>
      <dt className="row dim">
        {colour && <span className="swatch" style={{ background: colour }} />}
        {label}
      </dt>
      <dd className="figure">{children}</dd>
    </div>
  );
}

/** The bar is hidden from screen readers, so its figures must also be given as text. */
export function ShareBar({ whole, parts }: { whole: number; parts: { size: number; colour: string }[] }) {
  return (
    <div className="share-bar" aria-hidden>
      {parts.map(({ size, colour }) => (
        <span key={colour} style={{ width: `${(100 * size) / (whole || 1)}%`, background: colour }} />
      ))}
    </div>
  );
}
