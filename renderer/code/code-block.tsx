import './code.css';
import { createElement, Fragment } from 'react';
import { CopyButton } from '../controls/buttons.tsx';
import { useHighlighted } from './use-highlighted.tsx';

export function CodeBlock({ code, language = '' }: { code: string; language?: string }) {
  const lines = useHighlighted(code.replaceAll('\r\n', '\n'), language);
  return (
    <div className="code-block copyable">
      <pre>{createElement('code', null, ...lines.map((line) => createElement(Fragment, null, line, '\n')))}</pre>
      <CopyButton text={code} label="Copy" />
    </div>
  );
}
