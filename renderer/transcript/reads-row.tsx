import { ChevronRight } from 'lucide-react';
import type { Warning } from '../../src/protocol/audit.ts';
import { counted } from '../../src/protocol/text/figures.ts';
import type { NarrationGroup } from '../../src/protocol/views/transcript-rows.ts';
import { isOpen, Warnings } from '../audit/warning-view.tsx';
import { useDetail } from '../state/view.ts';
import { LinkedText } from '../viewer/file-links.tsx';
import { CallView } from './call-view.tsx';
import { NarrationRow, Sentence } from './narration-row.tsx';
import { useDisclosure } from './use-disclosure.ts';

/** Joins neighbouring sentences that Sightline wrote into one line, and drops repeated sentences. */
function joinDerived(groups: NarrationGroup[]): NarrationGroup[] {
  const joined: NarrationGroup[] = [];
  for (const group of groups) {
    const last = joined.at(-1);
    if (last?.narration.text === group.narration.text) continue;
    if (last?.narration.source !== 'derived' || group.narration.source !== 'derived') joined.push(group);
    else
      joined.splice(-1, 1, {
        ...last,
        narration: { source: 'derived', text: `${last.narration.text} · ${group.narration.text}` },
      });
  }
  return joined;
}

/** A run of reads and searches: every sentence, then one line that names what was looked at. */
export function ReadsRow({ groups, warnings }: { groups: NarrationGroup[]; warnings: Warning[] }) {
  const calls = groups.flatMap((group) => group.calls);
  const [open, toggle] = useDisclosure(`reads:${calls[0]?.called.callId}`, false);
  const sentencesOnly = useDetail() === 'narration';
  if (groups[0] && calls.length === 1) return <NarrationRow group={groups[0]} warnings={warnings} />;

  const files = new Set(calls.filter(({ called }) => called.tool === 'read').map(({ called }) => called.subject));
  const searches = calls.filter(({ called }) => called.tool !== 'read').map(({ called }) => called.subject);
  const withSearches = (ofFiles: string) =>
    [files.size > 0 && ofFiles, searches.length > 0 && counted(searches.length, 'search', 'searches')]
      .filter(Boolean)
      .join(', ');
  const sentences = joinDerived(groups);
  const derived = sentences.every(({ narration }) => narration.source === 'derived');

  return (
    <div className={`narration ${warnings.some(isOpen) ? 'warned' : derived ? 'derived' : ''}`}>
      <div className="narration-head">
        <div className="grow">
          {sentences.map((group) => (
            <Sentence key={group.key} narration={group.narration} />
          ))}
        </div>
        {sentencesOnly && (
          <small className="call-outcomes">
            <LinkedText exact text={withSearches(`Read ${[...files].join(', ')}`)} />
          </small>
        )}
      </div>
      {!sentencesOnly && (
        <button type="button" className="facts reads" aria-expanded={open} data-discloses onClick={toggle}>
          <span className="facts-tool">{files.size > 0 ? 'Read' : 'Search'}</span>
          <code className="grow">
            <LinkedText
              exact
              inButton
              text={[...files, ...new Set(searches.map((pattern) => `“${pattern}”`))].join(', ')}
            />
          </code>
          <small className="figure">{withSearches(counted(files.size, 'file'))}</small>
          <ChevronRight className="facts-chevron" />
        </button>
      )}
      {!sentencesOnly && open && (
        <div className="reads-calls">
          {calls.map((call) => (
            <CallView key={call.called.callId} call={call} />
          ))}
        </div>
      )}
      <Warnings warnings={warnings} />
    </div>
  );
}
