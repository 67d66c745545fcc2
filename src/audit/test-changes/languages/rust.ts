// The built-in harness, and the attributes and macros that wrap it.
import { chainOf, field, isCall, isName, type Syntax } from '../reading/syntax.ts';
import type { TestLanguage } from './language.ts';

function attributesOf(item: Syntax): Syntax[] {
  const siblings = item.parent?.children ?? [];
  const end = siblings.indexOf(item);
  let start = end;
  while (siblings[start - 1]?.type === 'attribute_item') start--;
  return siblings.slice(start, end);
}

const isSkip = ({ text }: Syntax) => /^#!?\[\s*(ignore\b|cfg\((?!test\))|cfg_attr\(.*,\s*ignore\b)/s.test(text);

export const rust: TestLanguage = {
  // The grammar leaves a macro's arguments as bare tokens. Written as a call or an array, they are parsed.
  prepare: (source) => source.replace(/\bvec!\[/g, '[').replace(/\b(\w*(?:assert|test|eqnice|panic)\w*)!\(/g, '$1('),
  declared(node) {
    if (isCall(node) && /^(source_file|declaration_list)$/.test(node.parent?.parent?.type ?? '')) {
      const [link] = chainOf(node);
      const name = link?.args?.[0];
      if (!link?.name.includes('test') || !name || !isName(name) || !node.parent) return undefined;
      return {
        kind: 'test',
        name: name.text,
        body: field(node, 'arguments'),
        skips: attributesOf(node.parent).filter(isSkip),
      };
    }
    if (node.type !== 'mod_item' && node.type !== 'function_item') return undefined;
    const [name, body, attributes] = [field(node, 'name')?.text ?? '', field(node, 'body'), attributesOf(node)];
    const having = (pattern: RegExp) => attributes.filter(({ text }) => pattern.test(text));
    const skips = attributes.filter(isSkip);
    if (node.type === 'mod_item') return { kind: 'suite', name, body, skips };
    if (having(/^#\[(cfg_attr\(.*,\s*)?(\w+::)*(\w*test|test_case|quickcheck)\b/).length === 0)
      return { kind: 'function', name, body };
    return {
      kind: 'test',
      name,
      body,
      skips,
      tables: having(/^#\[(test_)?case\b/),
      expects: having(/^#\[should_panic/),
    };
  },
  skipsWithin: (body) => body.children.filter((node) => node.type === 'inner_attribute_item' && isSkip(node)),
};
