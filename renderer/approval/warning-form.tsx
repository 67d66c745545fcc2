import { Button } from '../controls/buttons.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { useTyped } from '../state/unsent-text.ts';
import { type FormProps, ReasonRow } from './reason-row.tsx';

/** A turn that the setting `warnings` has paused. A reason goes to the model, and without one the turn ends. */
export function WarningForm(props: FormProps) {
  const { waiting, request, decide } = props;
  const [reason = ''] = useTyped(waiting, 'words');
  return (
    <>
      <div className="approval-body approval-prose">
        <p>
          <ExactText text={request.why} />
        </p>
        {request.subject && (
          <pre className="dim">
            <ExactText text={request.subject} />
          </pre>
        )}
      </div>
      <ReasonRow {...props} rejectLabel={reason.trim() ? 'Tell the agent' : 'Stop'}>
        <Button primary={!reason.trim()} onClick={() => decide({ verdict: 'allow' })}>
          Go on
        </Button>
      </ReasonRow>
    </>
  );
}
