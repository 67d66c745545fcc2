// An editor's prompt as one of our messages.

import { fileURLToPath } from 'node:url';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import { displayPath, resolvePath } from '../../platform/paths.ts';
import type { EngineLink } from '../../protocol/engine-link.ts';
import type { Attachment } from '../../protocol/events/attachments.ts';
import { Problem } from '../../protocol/problem.ts';

/** A file's name as the user would write it, and the lines that a fragment such as #L10-20 selects. */
function fileAt(uri: string, root: string): { name: string; lines: string } | undefined {
  const url = URL.parse(uri);
  if (url?.protocol !== 'file:' || url.host) return undefined;
  const [, first, last] = /^#L(\d+)(?:[-:]L?(\d+))?$/.exec(url.hash) ?? [];
  const name = displayPath(root, resolvePath(root, fileURLToPath(url)));
  return { name, lines: first ? `:${first}-${last ?? first}` : '' };
}

/** A link to a file becomes an @mention, so that it is read behind the same gate as any other file. */
export async function messageFrom(blocks: ContentBlock[], link: EngineLink) {
  const { root } = await link.call('link.describe', {});
  const attachments: Attachment[] = [];
  const attach = async (name: string, base64: string) =>
    void attachments.push(await link.call('attachment.add', { name, base64 }));
  const pieces: string[] = [];
  for (const block of blocks) {
    if (block.type === 'text') pieces.push(block.text);
    else if (block.type === 'image') await attach(`Image ${attachments.length + 1}`, block.data);
    else if (block.type === 'resource_link') {
      const file = fileAt(block.uri, root);
      pieces.push(file ? `@"${file.name}"${file.lines}` : block.uri);
    } else if (block.type === 'resource') {
      const { resource } = block;
      const name = fileAt(resource.uri, root)?.name ?? resource.uri;
      await attach(name, 'text' in resource ? Buffer.from(resource.text).toString('base64') : resource.blob);
      pieces.push(name);
    } else throw new Problem('usage', `Sightline takes no ${block.type} in a prompt.`);
  }
  const text = pieces.reduce(
    (all, piece) => (/\S$/.test(all) && /^\S/.test(piece) ? `${all} ${piece}` : all + piece),
    '',
  );
  return { text: text.trim() ? text : attachments.map(({ name }) => name).join(', '), attachments };
}
