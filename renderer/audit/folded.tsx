import { type ReactNode, use } from 'react';
import { LinkButton } from '../controls/buttons.tsx';
import { useSession } from '../state/session.ts';
import { useDisclosure } from '../transcript/use-disclosure.ts';
import { AuditedLog } from './audited-log.ts';

interface FoldedProps<Item> {
  /** It is unique in the session, and names the list while its row is unloaded. */
  id: string;
  items: Item[];
  most?: number;
  /** The items run on in one line. */
  inline?: boolean;
  children(item: Item): ReactNode;
}

/** A single item is never folded away, which would save no room. */
export function useFolding<Item>(id: string, items: Item[], most: number) {
  const sessionId = useSession((session) => session.id);
  const [open, toggle] = useDisclosure(`folded:${use(AuditedLog) ?? sessionId}:${id}`, false);
  const folds = items.length > most + 1;
  return { shown: folds && !open ? items.slice(0, most) : items, folds, open, toggle };
}

/** A list that shows its first items until it is opened. */
export function Folded<Item>({ id, items, most = 3, inline, children: draw }: FoldedProps<Item>) {
  const { shown, folds, open, toggle } = useFolding(id, items, most);
  return (
    <ul className={inline ? 'plain-list folded inline' : 'plain-list folded'}>
      {[...shown.entries()].map(([position, item]) => (
        <li key={position}>{draw(item)}</li>
      ))}
      {folds && (
        <li>
          <LinkButton aria-expanded={open} data-discloses onClick={toggle}>
            {open ? 'Show fewer' : `and ${items.length - most} more`}
          </LinkButton>
        </li>
      )}
    </ul>
  );
}
