import { type ReactNode, useState } from 'react';
import type { FileMention } from '../../src/protocol/text/mentions.ts';
import { useSession } from '../state/session.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';

/** An image of the project, with `children` in its place while it cannot be drawn. */
export function LocalImage({
  mention: { path },
  alt,
  children,
}: {
  mention: FileMention;
  alt?: string;
  children: ReactNode;
}) {
  const sessionId = useSession((session) => session.id);
  const { value: file } = useEngineQuery('file.read', { sessionId, path });
  // As an image, an SVG runs no script and fetches nothing.
  const source = file?.image ?? (file && /\.svg$/i.test(path) && `data:image/svg+xml,${encodeURIComponent(file.text)}`);
  const [damaged, setDamaged] = useState<string>();
  if (!source || source === damaged) return children;
  return <img className="local-image" src={source} alt={alt || path} onError={() => setDamaged(source)} />;
}
