/** The project's path for a link in a document of `folder`. As on a forge, a leading slash means the project's top. */
export function pathFromDocument(folder: string, link: string): string {
  const target = link.replace(/\?[^#]*/, '').replace(/#(?!L\d).*/, '');
  if (!target || target.startsWith('#')) return '';
  const parts: string[] = [];
  for (const part of (target.startsWith('/') ? target : `${folder}/${target}`).split('/')) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop();
    else if (part && part !== '.') parts.push(part);
  }
  return parts.join('/');
}
