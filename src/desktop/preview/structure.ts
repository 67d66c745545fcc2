// A page's accessibility tree as an indented outline, with references to the elements that can be used.
import { reportLimits } from '../../protocol/preview.ts';
import { type DevTools, type Frame, PageError, type PageNode } from './devtools.ts';
import { isConnected } from './page-scripts.ts';

export interface AccessibleNode {
  nodeId: string;
  ignored: boolean;
  role?: { value: string };
  name?: { value: string };
  value?: { value: unknown };
  properties?: { name: string; value: { value?: unknown } }[];
  childIds?: string[];
  backendDOMNodeId?: number;
}

interface Item {
  line: string;
  /** Present for plain text. */
  text?: string;
  children: Item[];
}

const mostFrames = 20;
const leftOut = new Set(['InlineTextBox', 'ListMarker', 'LineBreak']);
/** These add nothing to their content, unless they have a name or take the focus. */
const plainRoles = /^(none|generic|RootWebArea|LabelText|MenuListPopup|Legend|strong|emphasis|code|rowgroup|Layout.*)$/;
const fieldRoles = /^(textbox|searchbox|spinbutton|slider|Date|DateTime|InputTime|ColorWell)$/;
const states = ['checked', 'pressed', 'selected', 'expanded', 'disabled', 'required', 'invalid', 'focused', 'modal'];

/** No text is cut short here, since the engine must see a secret whole to hide it. */
const quoted = (text: string) => JSON.stringify(text);
const squeezed = (text: string) => text.replace(/\s+/g, ' ').trim();
const keyOf = ({ frame, backendNodeId }: PageNode) => `${frame.id} ${backendNodeId}`;

function marksOf(role: string, properties: Record<string, unknown>): string[] {
  const marks = states.flatMap((state) => {
    const value = String(properties[state] ?? false);
    return value === 'false' ? [] : value === 'true' ? state : `${state}=${value}`;
  });
  if (role === 'heading') marks.push(`level=${properties.level}`);
  if (role === 'link' && /^(?!data:)./.test(String(properties.url ?? ''))) marks.push(`url=${properties.url}`);
  return marks;
}

const linesOf = (items: Item[], indent = ''): string[] =>
  items.flatMap(({ line, children }) => [`${indent}- ${line}`, ...linesOf(children, `${indent}  `)]);

export class Structure {
  readonly #devtools: DevTools;
  /** An element keeps its reference for as long as it is on the page, and no reference is ever given out again. */
  #known = new Map<string, { ref: string; node: PageNode }>();
  #count = 0;

  constructor(devtools: DevTools) {
    this.#devtools = devtools;
    // Another process may give a new element the number of an old one.
    devtools.on('Page.frameNavigated', ({ frame }) => {
      for (const [key, { node }] of this.#known)
        if (node.frame.id === frame.id || !frame.parentId) this.#known.delete(key);
    });
  }

  async find(ref: string): Promise<PageNode> {
    const node = [...this.#known.values()].find((known) => known.ref === ref)?.node;
    const gone = (error: unknown) => (error instanceof PageError ? Promise.reject(error) : false);
    if (node && (await this.#devtools.call(node, isConnected).catch(gone))) return node;
    throw new PageError('no-element');
  }

  async read(): Promise<string> {
    const seen = new Map<string, { ref: string; node: PageNode }>();
    const refFor = (node: PageNode) => {
      const ref = this.#known.get(keyOf(node))?.ref ?? `e${++this.#count}`;
      seen.set(keyOf(node), { ref, node });
      return ref;
    };
    const items = await this.#readFrame(await this.#devtools.topFrame(), refFor, { frames: mostFrames });
    this.#known = seen;
    return linesOf(items).join('\n').slice(0, reportLimits.structure);
  }

  async #readFrame(frame: Frame, refFor: (node: PageNode) => string, left: { frames: number }): Promise<Item[]> {
    const { nodes } = await this.#devtools.send<{ nodes: AccessibleNode[] }>(
      'Accessibility.getFullAXTree',
      { frameId: frame.id },
      frame.target,
    );
    const byId = new Map(nodes.map((node) => [node.nodeId, node]));
    const holders: { item: Item; node: PageNode }[] = [];

    const visit = (accessible: AccessibleNode | undefined): Item[] => {
      const role = accessible?.role?.value ?? 'none';
      if (!accessible || leftOut.has(role)) return [];
      const inside = () => (accessible.childIds ?? []).flatMap((id) => visit(byId.get(id)));
      if (accessible.ignored || role === 'RootWebArea') return inside();
      const name = squeezed(accessible.name?.value ?? '');
      if (role === 'StaticText') return name ? [{ line: `text ${quoted(name)}`, text: name, children: [] }] : [];

      const properties = Object.fromEntries((accessible.properties ?? []).map((one) => [one.name, one.value.value]));
      const node = accessible.backendDOMNodeId && { frame, backendNodeId: accessible.backendDOMNodeId };
      let children = fieldRoles.test(role) ? [] : inside();
      const isText = children.length > 0 && children.every(({ text }) => text !== undefined);
      // A box of text alone is kept, since scripts often make one take clicks.
      if (plainRoles.test(role) && !name && !properties.focusable && !(role === 'generic' && isText)) return children;
      const text = isText ? children.map((child) => child.text).join(' ') : '';
      const value = String(accessible.value?.value ?? '');
      if (isText && (!name || text.replaceAll(' ', '') === name.replaceAll(' ', ''))) children = [];
      const marks = [...marksOf(role, properties), ...(node ? [`ref=${refFor(node)}`] : [])];
      const words = [role, (name || text) && quoted(name || text), ...marks.map((mark) => `[${mark}]`)];
      const item = { line: words.filter(Boolean).join(' ') + (value && `: ${quoted(value)}`), children };
      if (role.startsWith('Iframe') && node) holders.push({ item, node });
      return [item];
    };

    const items = visit(nodes[0]);
    for (const { item, node } of holders) {
      // A frame may go, or begin to load, while it is read.
      const inner = left.frames-- > 0 ? await this.#devtools.frameIn(node).catch(() => undefined) : undefined;
      const content = inner && (await this.#readFrame(inner, refFor, left).catch(() => undefined));
      if (content) item.children = content;
      else item.line += ' [not read]';
    }
    return items;
  }
}
