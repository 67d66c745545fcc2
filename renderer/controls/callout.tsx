import { Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { CopyButton } from './buttons.tsx';

interface CalloutProps {
  level: 'info' | 'warning' | 'error';
  text: string;
  /** Buttons that help the user to solve the problem. */
  children?: ReactNode;
}

export function Callout({ level, text, children }: CalloutProps) {
  return (
    <div className={`callout ${level}`} role={level === 'error' ? 'alert' : undefined}>
      {level === 'info' ? <Info /> : <TriangleAlert />}
      <div className="grow">
        <p>{text}</p>
        {children && <div className="row">{children}</div>}
      </div>
      {level === 'error' && <CopyButton small text={text} label="Copy the error" />}
    </div>
  );
}

/** Stands in for a query that has no value, because it is still loading or has failed. */
export function LoadingOrError({ problem }: { problem?: string }) {
  return problem ? <Callout level="error" text={problem} /> : <p className="dim loading">Reading…</p>;
}

export const ErrorText = ({ text }: { text?: string }) =>
  text && (
    <p className="bad" role="alert">
      {text}
    </p>
  );
