// The files that the palette offers.
import fuzzysort from 'fuzzysort';
import { File } from 'lucide-react';
import { type Span, splitPath } from '../../src/protocol/files.ts';
import { wholeMention } from '../../src/protocol/text/mentions.ts';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { useView } from '../state/view.ts';
import { useViewing, viewFile } from '../viewer/viewing.ts';
import { MarkedSpans } from './marked-spans.tsx';
import type { PaletteItem } from './palette-groups.tsx';
import type { Searched } from './use-search.ts';

type Answer = Searched<Awaited<ReturnType<typeof askForFiles>>>;
type Group = [heading: string, items: PaletteItem[]];

const mostAmongOthers = 5;

/** Takes `path:12` and the other forms that a program prints. `:12` alone has no name, and means the viewed file. */
function parse(query: string): { name: string; line?: number } {
  if (/^:\d*$/.test(query)) return { name: '', line: Number(query.slice(1)) || undefined };
  const { path = '', line } = wholeMention(query.replace(/:$/, '')) ?? {};
  return { name: path.replaceAll('\\', '/').replace(/^\.\//, ''), line };
}

export async function askForFiles(query: string) {
  const sessionId = useSession.getState().id;
  const { name, line } = parse(query);
  const viewed = useViewing.getState().visits.at(-1);
  if (!name && line && viewed) return { paths: [viewed.path], indexed: 1 };
  // A whole path is offered even if git ignores its file.
  const recent = [...(name ? [name] : []), ...(useView.getState().recentFiles ?? [])];
  return { paths: await call('files.search', { sessionId, query: name, recent }), indexed: 1 };
}

function itemsFor(query: string, answer?: Answer): (PaletteItem & { path: string })[] {
  const { name: typed, line } = parse(query);
  return (answer?.found?.paths ?? []).map((path) => {
    const { folder, name } = splitPath(path);
    const letters = (typed && fuzzysort.single(typed, path)?.indexes) || [];
    const spansFrom = (start: number) => letters.map((at): Span => [at - start, at - start + 1]);
    return {
      path,
      key: `file:${encodeURIComponent(path.toWellFormed())}`,
      take: async () => viewFile({ sessionId: useSession.getState().id, path, line }),
      content: (
        <>
          <File />
          <span className="clip palette-file">
            <MarkedSpans text={name} spans={spansFrom(folder.length)} />
            {line && <span className="dim">:{line}</span>}
          </span>
          <small className="grow clip dim">
            <MarkedSpans text={folder.slice(0, -1)} spans={spansFrom(0)} />
          </small>
        </>
      ),
    };
  });
}

/** What quick-open shows. `answer` may belong to an earlier query. */
export function fileGroups(query: string, answer?: Answer): Group[] {
  const items = itemsFor(query, answer);
  const recent = (!answer?.query && useView.getState().recentFiles) || [];
  return [...Map.groupBy(items, ({ path }) => (recent.includes(path) ? 'Recent files' : 'Files'))];
}

/** Adds the best files to the palette's other groups. They come before the transcripts if their path holds the query. */
export function withFiles(groups: Group[], query: string, answer?: Answer): Group[] {
  const items = query && answer?.query ? itemsFor(query, answer).slice(0, mostAmongOthers) : [];
  if (items.length === 0) return groups;
  const isNamed = items.some(({ path }) => path.toLowerCase().includes(parse(query).name.toLowerCase()));
  const transcripts = groups.findIndex(([heading]) => heading === 'In transcripts');
  return groups.toSpliced(isNamed && transcripts >= 0 ? transcripts : groups.length, 0, ['Files', items]);
}
