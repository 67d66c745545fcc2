import { Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { CopyButton } from './buttons.tsx';

interface CalloutProps {
  level: 'info' | 'warning' | 'error';
  text: string;
  /** Buttons that offer the way out. */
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
