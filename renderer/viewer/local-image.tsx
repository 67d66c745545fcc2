import { type ReactNode, useCallback, useState } from 'react';
import type { FileMention } from '../../src/protocol/text/mentions.ts';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { neverChanges, useReading } from '../state/use-reading.ts';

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
  const load = useCallback(async () => {
    const { image, text } = await call('file.read', { sessionId, path });
    // As an image, an SVG runs no script and fetches nothing.
    return image ?? (/\.svg$/i.test(path) ? `data:image/svg+xml,${encodeURIComponent(text)}` : undefined);
  }, [sessionId, path]);
  const { value: source } = useReading(load, neverChanges);
  const [damaged, setDamaged] = useState<string>();
  if (!source || source === damaged) return children;
  return <img className="local-image" src={source} alt={alt || path} onError={() => setDamaged(source)} />;
}
