import { Check, Pencil } from 'lucide-react';
import { useState } from 'react';
import type { Mode } from '../../src/protocol/approvals.ts';
import { Button, IconButton } from '../controls/buttons.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { draftKey, remember, useView } from '../state/view.ts';
import { type FormProps, ReasonRow } from './reason-row.tsx';

/** The user's edits to a plan are a draft of their own, beside that of the reason. */
export const planOwner = (approvalId: string): string => `${approvalId}:plan`;

export function PlanForm(props: FormProps) {
  const { approvalId, request, decide } = props;
  const key = draftKey(planOwner(approvalId));
  const edited = useView((view) => view[key]);
  const [editing, setEditing] = useState(false);
  const plan = edited ?? request.text ?? '';
  const approve = (mode: Mode) => decide({ verdict: 'allow', mode, text: plan === request.text ? undefined : plan });
  return (
    <>
      <div className="approval-body approval-prose approval-plan">
        <div className="grow">
          {editing ? (
            <textarea
              className="field mono"
              aria-label="Plan"
              value={plan}
              onChange={(event) => remember(key, event.target.value)}
            />
          ) : (
            <Markdown text={plan} />
          )}
        </div>
        <IconButton
          icon={editing ? Check : Pencil}
          label={editing ? 'Preview the plan' : 'Edit the plan'}
          onClick={() => setEditing(!editing)}
        />
      </div>
      <ReasonRow {...props}>
        <Button disabled={!plan.trim()} title="Review each edit and command" onClick={() => approve('ask')}>
          Approve in Ask
        </Button>
        <Button
          primary
          disabled={!plan.trim()}
          title="Edits and sandboxed commands just run"
          onClick={() => approve('auto')}
        >
          Approve in Auto
        </Button>
      </ReasonRow>
    </>
  );
}
