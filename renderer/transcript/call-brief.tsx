import { listed } from '../../src/protocol/text/figures.ts';
import { isEditTool, toolFacts } from '../../src/protocol/tools.ts';
import type { CallEntry } from '../../src/protocol/views/transcript-rows.ts';
import { CheckResults, useChecks } from '../audit/check-result.tsx';
import { LinkedText } from '../viewer/file-links.tsx';

export const namesFiles = (tool: string): boolean => tool === 'read' || isEditTool(tool);

/** A call in a few words, for the Narration level. It always names the files, since the model's sentence may not. */
export function CallBrief({ call: { called, result, changes = [] }, outcome }: { call: CallEntry; outcome: string }) {
  const checks = useChecks(called.callId);
  const ofFiles = namesFiles(called.tool);
  const changed = ofFiles ? [] : [...new Set(changes.flatMap(({ files }) => files.map(({ path }) => path)))];
  return (
    <span>
      {checks ? (
        <CheckResults named checks={checks} />
      ) : (
        <>
          {toolFacts(called.tool).label} {ofFiles && <LinkedText exact whole text={called.subject} />}{' '}
          {result ? outcome : '…'}
        </>
      )}
      {changed.length > 0 && <LinkedText exact text={`, changed ${listed(changed, 4)}`} />}
    </span>
  );
}
