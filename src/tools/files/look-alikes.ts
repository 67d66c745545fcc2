// A model cannot tell a no-break space from a space, or one Unicode form from another, so it cannot type such names.
import path from 'node:path';
import { namesIn, resolvePath, statsOf } from '../../platform/paths.ts';
import { toPlain } from '../../workspace/edits/typography.ts';

/** Returns the same text for all names that look alike. Letter case still tells two names apart. */
export function likeness(name: string): string {
  if (!/[^ -~]/.test(name)) return name;
  const visible = name.replace(/\p{Default_Ignorable_Code_Point}/gu, '').normalize('NFC');
  return toPlain(visible.replace(/\p{Zs}/gu, ' ').replace(/[\u02bc\u2032]/g, "'")).replaceAll('…', '...');
}

/** The path with each name that does not exist replaced by the one real name that looks like it, if there is just one. */
export function respell(base: string, given: string): string {
  if (statsOf(resolvePath(base, given))) return given;
  let spelt = '';
  for (const [i, part] of given.split(path.sep === '/' ? /(\/)/ : /([\\/])/).entries()) {
    const isName = i % 2 === 0 && !['', '.', '..'].includes(part) && !(i === 0 && /^(~|\w:)$/.test(part));
    const name = isName ? realName(resolvePath(base, spelt), part) : part;
    spelt += i === 0 && name !== part && name.startsWith('~') ? `./${name}` : name;
  }
  return spelt;
}

function realName(folder: string, name: string): string {
  if (statsOf(path.join(folder, name))) return name;
  const wanted = likeness(name);
  const [match, other] = namesIn(folder).filter((entry) => likeness(entry) === wanted);
  return match !== undefined && other === undefined ? match : name;
}
