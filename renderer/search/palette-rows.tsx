import { Bot, MessageSquare } from 'lucide-react';
import type { FoundSession, Hit, PassageKind } from '../../src/protocol/search.ts';
import { ExactText } from '../controls/exact-text.tsx';
import { age } from '../controls/figures.ts';
import { useProject } from '../state/project.ts';

const kinds: Record<PassageKind, string> = {
  message: 'Message',
  answer: 'Answer',
  narration: 'Narration',
  call: 'Call',
  output: 'Output',
  decision: 'Your reply',
  notice: 'Notice',
};

export function Marked({ text, pattern }: { text: string; pattern: RegExp }) {
  let offset = 0;
  return text.split(new RegExp(`(${pattern.source})`, pattern.flags)).map((piece, index) => {
    const Tag = index % 2 === 0 ? 'span' : 'mark';
    offset += piece.length + 1;
    return (
      <Tag key={offset}>
        <ExactText text={piece} />
      </Tag>
    );
  });
}

function Tags({ session: { project, archived, subAgent } }: { session: FoundSession }) {
  const root = useProject((state) => state.project?.root);
  return (
    <>
      {subAgent && <span className="tag">sub-agent</span>}
      {archived && <span className="tag">archived</span>}
      {project !== root && (
        <span className="tag" title={project}>
          in {project.split(/[\\/]/).at(-1)}
        </span>
      )}
    </>
  );
}

export function SessionRow({ session, pattern }: { session: FoundSession; pattern: RegExp }) {
  return (
    <>
      {session.subAgent ? <Bot /> : <MessageSquare />}
      <span className="clip">
        <Marked text={session.title || 'Untitled'} pattern={pattern} />
      </span>
      <Tags session={session} />
      <small className="dim figure palette-end">{age(session.updatedAt, Date.now())}</small>
    </>
  );
}

export function HitRow({ hit: { session, kind, at, snippet }, pattern }: { hit: Hit; pattern: RegExp }) {
  return (
    <div className="grow">
      <p className={kind === 'output' ? 'clip mono' : 'clip'}>
        <Marked text={snippet} pattern={pattern} />
      </p>
      <small className="row dim">
        <span className="clip">
          {kinds[kind]} · {session.title || 'Untitled'}
        </span>
        <Tags session={session} />
        <span className="figure palette-end">{age(at, Date.now())}</span>
      </small>
    </div>
  );
}
