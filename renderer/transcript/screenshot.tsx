import './screenshot.css';
import type { ImageRef } from '../../src/protocol/events/conversation.ts';
import { StoredImage } from './call-details.tsx';
import { useDisclosure } from './use-disclosure.ts';

/** A picture that the browser took, as a thumbnail which a click enlarges in its place. */
export function Screenshot({ id, image, caption }: { id: string; image: ImageRef; caption: string }) {
  const [large, toggle] = useDisclosure(`screenshot:${id}`, false);
  return (
    <button
      type="button"
      className="screenshot"
      title={large ? 'Make it smaller' : 'Enlarge'}
      aria-expanded={large}
      data-discloses
      onClick={toggle}
    >
      <StoredImage image={image} name={`Screenshot of ${caption}`} />
    </button>
  );
}
