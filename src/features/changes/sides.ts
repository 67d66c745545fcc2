// The two whole files behind a diff, for more context and for pictures.
import { hash } from 'node:crypto';
import { imageType } from '../../platform/images.ts';
import type { ChangedFile, Side, Sides } from '../../protocol/events/changes.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Redactor } from '../../safety/secrets/redact.ts';
import type { Content } from '../../workspace/checkpoints/files.ts';
import { decodeText } from '../../workspace/edits/file-text.ts';

export function aboutSides(...sides: (Content | undefined)[]): Pick<ChangedFile, 'version' | 'image'> {
  const version = sides.map((side) => (side ? hash('sha1', side.bytes).slice(0, 12) + (side.mode & 0o100) : '')).join();
  return { version, ...(sides.some((side) => side && imageType(side.bytes)) && { image: true }) };
}

export const noLongerShown = (file: string): Problem =>
  new Problem('changes.stale', `${file} is no longer among these changes.`);

export function showSides(redact: Redactor, before?: Content, after?: Content): Sides {
  const show = ({ bytes }: Content): Side => {
    const text = decodeText(bytes)?.text;
    if (text !== undefined) return { bytes: bytes.length, text: redact(text).toWellFormed() };
    const type = imageType(bytes);
    return { bytes: bytes.length, ...(type && { image: `data:${type};base64,${bytes.toString('base64')}` }) };
  };
  return { before: before && show(before), after: after && show(after), version: aboutSides(before, after).version };
}
