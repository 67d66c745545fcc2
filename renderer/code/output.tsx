import { CopyButton } from '../controls/buttons.tsx';
import { LinkedText } from '../viewer/file-links.tsx';

/** What a call, a hook or a check printed. `label` names its copy button. */
export function Output({ text, label = 'Copy the output' }: { text: string; label?: string }) {
  return (
    <div className="call-output copyable">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <pre tabIndex={0}>
        <LinkedText exact text={text.replaceAll('\r\n', '\n').trimEnd()} />
      </pre>
      <CopyButton text={text} label={label} />
    </div>
  );
}
