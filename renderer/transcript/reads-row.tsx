import { ChevronRight } from 'lucide-react';
import { counted } from '../../src/protocol/text/figures.ts';
import type { Beat } from '../../src/protocol/views/transcript-rows.ts';
import { useDetail } from '../state/view.ts';
import { LinkedText } from '../viewer/file-links.tsx';
import { BeatRow, Sentence } from './beat-row.tsx';
import { CallView } from './call-view.tsx';
import { useDisclosure } from './use-disclosure.ts';

/** Sightline's own short sentences share a line, and one mark, where they follow each other. A repeat is said once. */
function joinDerived(beats: Beat[]): Beat[] {
  const joined: Beat[] = [];
  for (const beat of beats) {
    const last = joined.at(-1);
    if (last?.narration.text === beat.narration.text) continue;
    if (last?.narration.source !== 'derived' || beat.narration.source !== 'derived') joined.push(beat);
    else
      joined.splice(-1, 1, {
        ...last,
        narration: { source: 'derived', text: `${last.narration.text} · ${beat.narration.text}` },
      });
  }
  return joined;
}

/** A run of reads and searches: every sentence, then one line that names what was looked at. */
export function ReadsRow({ beats }: { beats: Beat[] }) {
  const calls = beats.flatMap((beat) => beat.calls);
  const [open, toggle] = useDisclosure(`reads:${calls[0]?.called.callId}`, false);
  const brief = useDetail() === 'narration';
  if (beats[0] && calls.length === 1) return <BeatRow beat={beats[0]} />;

  const files = new Set(calls.filter(({ called }) => called.tool === 'read').map(({ called }) => called.subject));
  const searches = calls.filter(({ called }) => called.tool !== 'read').map(({ called }) => called.subject);
  const tally = [
    files.size > 0 && counted(files.size, 'file'),
    searches.length > 0 && counted(searches.length, 'search', 'searches'),
  ]
    .filter(Boolean)
    .join(', ');
  const sentences = joinDerived(beats);

  return (
    <div className={sentences.some(({ narration }) => narration.source !== 'derived') ? 'beat' : 'beat derived'}>
      <div className="beat-head">
        <div className="grow">
          {sentences.map((beat) => (
            <Sentence key={beat.key} narration={beat.narration} />
          ))}
        </div>
        {brief && <small className="gist clip">{tally}</small>}
      </div>
      {!brief && (
        <button type="button" className="facts reads" aria-expanded={open} data-discloses onClick={toggle}>
          <span className="facts-tool">{files.size > 0 ? 'Read' : 'Search'}</span>
          <code className="grow">
            <LinkedText
              exact
              inButton
              text={[...files, ...new Set(searches.map((pattern) => `“${pattern}”`))].join(', ')}
            />
          </code>
          <small className="figure">{tally}</small>
          <ChevronRight className="facts-chevron" />
        </button>
      )}
      {!brief && open && (
        <div className="reads-calls">
          {calls.map((call) => (
            <CallView key={call.called.callId} call={call} />
          ))}
        </div>
      )}
    </div>
  );
}
