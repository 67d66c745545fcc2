import { type ReactNode, useState } from 'react';
import type { ApprovalRequest } from '../../src/protocol/approvals.ts';
import { DiffView } from '../code/diff-view.tsx';
import { Button, CopyButton } from '../controls/buttons.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { useDraft } from '../state/view.ts';
import { type FormProps, ReasonRow } from './reason-row.tsx';

/** The marks may overlap and come in any order. */
function MarkedSubject({ request: { kind, subject, marks = [] } }: { request: ApprovalRequest }) {
  const edges = [...new Set([0, subject.length, ...marks.flatMap(({ start, end }) => [start, end])])].sort(
    (a, b) => a - b,
  );
  const pieces: ReactNode[] = edges.slice(0, -1).map((from, index) => {
    const Tag = marks.some(({ start, end }) => start <= from && from < end) ? 'mark' : 'span';
    return (
      <Tag key={from}>
        <ExactText text={subject.slice(from, edges[index + 1])} />
      </Tag>
    );
  });
  return (
    <div className="copyable">
      <pre className="approval-text">{pieces}</pre>
      <CopyButton text={subject} label={kind === 'command' ? 'Copy the command' : 'Copy'} />
    </div>
  );
}

function Involved({ label, items }: { label: string; items: string[] }) {
  if (items.length === 0) return null;
  return (
    <p className="approval-involved">
      <small className="dim">{label}</small>
      <code>
        <ExactText text={items.join('\n')} />
      </code>
    </p>
  );
}

function RulesEditor({ rules, decide }: Pick<FormProps, 'decide'> & { rules: string[] }) {
  const [text, setText] = useState(rules.join('\n'));
  const edited = text
    .split('\n')
    .map((rule) => rule.trim())
    .filter(Boolean);
  return (
    <div className="approval-rules">
      <small className="dim">Calls that match one of these rules will run without asking. One rule a line.</small>
      <textarea
        className="field mono"
        aria-label="Rules"
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <div className="row">
        {(['session', 'project'] as const).map((scope) => (
          <Button
            key={scope}
            disabled={edited.length === 0}
            onClick={() => decide({ verdict: 'allow', remember: { scope, rules: edited } })}
          >
            For this {scope}
          </Button>
        ))}
      </div>
    </div>
  );
}

export function PermissionForm(props: FormProps) {
  const { approvalId, request, decide } = props;
  const { kind, subject, diffs = [], paths = [], hosts = [], rules, text } = request;
  const [always, setAlways] = useState(false);
  const [reason] = useDraft(approvalId);
  return (
    <>
      <div className="approval-body">
        {kind === 'budget' && <p className="approval-prose">{subject}</p>}
        {kind !== 'edit' && kind !== 'budget' && subject && <MarkedSubject request={request} />}
        {text && (
          <pre className="approval-text dim">
            <ExactText text={text} />
          </pre>
        )}
        {diffs.map((diff) => (
          <DiffView key={diff.path} diff={diff} subject={subject} />
        ))}
        <Involved
          label="Paths"
          items={paths.filter((path) => path !== subject && !diffs.some((diff) => diff.path === path))}
        />
        <Involved label="Hosts" items={hosts} />
      </div>
      <ReasonRow {...props}>
        {rules && (
          <Button aria-expanded={always} onClick={() => setAlways(!always)}>
            Always…
          </Button>
        )}
        <Button primary={!reason.trim() && !always} onClick={() => decide({ verdict: 'allow' })}>
          Allow
        </Button>
      </ReasonRow>
      {always && rules && <RulesEditor rules={rules} decide={decide} />}
    </>
  );
}
