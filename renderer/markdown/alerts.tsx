// GitHub's alerts are quotations whose first line is a mark such as [!NOTE].
import type { Element } from 'hast';
import { Info, Lightbulb, MessageSquareWarning, OctagonAlert, TriangleAlert } from 'lucide-react';
import type { Root, RootContent } from 'mdast';
import type { ReactNode } from 'react';

const alerts = [
  { name: 'Note', Icon: Info },
  { name: 'Tip', Icon: Lightbulb },
  { name: 'Important', Icon: MessageSquareWarning },
  { name: 'Warning', Icon: TriangleAlert },
  { name: 'Caution', Icon: OctagonAlert },
];

function markAlerts(node: Root | RootContent): void {
  if ('children' in node) node.children.forEach(markAlerts);
  if (node.type !== 'blockquote' || node.children[0]?.type !== 'paragraph') return;
  const words = node.children[0].children;
  const [first] = words;
  if (first?.type !== 'text') return;
  const [mark = '', written = ''] = /^\[!(\w+)\]\s*/.exec(first.value) ?? [];
  const alert = alerts.find(({ name }) => name.toLowerCase() === written.toLowerCase());
  if (!alert) return;
  node.data = { hProperties: { dataAlert: alert.name } };
  first.value = first.value.slice(mark.length);
  if (!first.value) words.splice(0, words[1]?.type === 'break' ? 2 : 1);
  if (words.length === 0) node.children.shift();
}

/** A remark plugin. */
export const findAlerts = () => markAlerts;

/** An alert has no filled box, so that a model's cannot pass for one of Sightline's own warnings. */
export function Quotation({ node, children }: { node?: Element; children?: ReactNode }) {
  const alert = alerts.find(({ name }) => name === node?.properties.dataAlert);
  if (!alert) return <blockquote>{children}</blockquote>;
  return (
    <blockquote role="note" aria-label={alert.name} data-alert={alert.name}>
      <b className="row">
        <alert.Icon size={14} /> {alert.name}
      </b>
      {children}
    </blockquote>
  );
}
