import { useState } from 'react';
import type { Side, Sides } from '../../../src/protocol/events/changes.ts';
import { byteSize } from '../../../src/protocol/text/figures.ts';

function Picture({ when, path, side: { image, bytes } }: { when: string; path: string; side: Side }) {
  const [size, setSize] = useState<string>();
  return (
    <figure>
      <figcaption className="dim">{[when, image && size, byteSize(bytes)].filter(Boolean).join(' · ')}</figcaption>
      {image ? (
        <img
          src={image}
          alt={`${when}: ${path}`}
          onLoad={({ currentTarget: { naturalWidth, naturalHeight } }) => setSize(`${naturalWidth} × ${naturalHeight}`)}
        />
      ) : (
        <p className="dim">It cannot be shown.</p>
      )}
    </figure>
  );
}

export function Images({ path, sides: { before, after } }: { path: string; sides: Sides }) {
  return (
    <div className="diff-images">
      {before && <Picture when="Before" path={path} side={before} />}
      {after && <Picture when="After" path={path} side={after} />}
    </div>
  );
}
