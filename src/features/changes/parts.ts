// A file's change as hunks that can be kept or reverted one by one.
import { hash } from 'node:crypto';
import type { Part } from '../../protocol/events/changes.ts';
import type { FileDiff, Hunk } from '../../protocol/events/diff.ts';
import { Problem } from '../../protocol/problem.ts';
import { type Content, linkMode } from '../../workspace/checkpoints/files.ts';
import { areAlikeTexts, withoutHunks } from '../../workspace/checkpoints/merge.ts';
import { versionOfContent } from '../../workspace/checkpoints/shadow-git.ts';
import { diffFile } from '../../workspace/edits/diff-file.ts';
import type { Region } from './authorship.ts';
import type { History } from './history.ts';
import { bothNames, type NetChange } from './net-changes.ts';
import { firstLine } from './pieces.ts';

export interface Divided {
  diff: FileDiff;
  whole: boolean;
  parts: Part[];
  /** The file with the chosen parts taken back. */
  without(chosen: (part: Part) => boolean): Content | undefined;
}

export const idFrom = (...facts: unknown[]): string => hash('sha256', JSON.stringify(facts)).slice(0, 16);
export const occurrence = (keys: string[], at: number): number =>
  keys.slice(0, at).filter((other) => other === keys[at]).length;
const originsOf = (regions: Region[]) => [...new Set(regions.flatMap(({ origins }) => origins))];
const latestOf = (regions: Region[]) => originsOf(regions).reduce((latest, { seq }) => Math.max(latest, seq), 0);

export const notAsShown = (): Problem =>
  new Problem('changes.stale', 'That change is no longer as it was shown. Look at it again.');

export const hasOthersEdits = ({ standing, mixed }: Region): boolean => standing === 'edited' || mixed;

function modeRemark(base?: Content, tip?: Content): string | undefined {
  if (base?.mode === linkMode || tip?.mode === linkMode) return 'A symbolic link.';
  const octal = ({ mode }: Content) => (mode & 0o7777).toString(8);
  return base && tip && base.mode !== tip.mode ? `The mode changed from ${octal(base)} to ${octal(tip)}.` : undefined;
}

/** Finds the regions that each hunk is made of. */
function regionsByHunk(hunks: Hunk[], regions: Region[]): Region[][] {
  let grown = 1 - firstLine;
  const placed = regions.map((region) => {
    const first = region.start + grown;
    grown += region.left.length - (region.end - region.start);
    return { region, first, end: first + region.left.length };
  });
  return hunks.map(({ newStart, newLines }) => {
    const near = placed.filter(({ first, end }) => first <= newStart + newLines && end >= newStart);
    // Among lines that repeat, a diff may show a change far from where it was made.
    return near.length > 0 ? near.map(({ region }) => region) : regions;
  });
}

export async function divide(change: NetChange, kept: History['kept']): Promise<Divided> {
  const { path, base, tip, from } = change;
  const old = from?.base ?? base;
  const compared = await diffFile(path, old?.bytes, tip?.bytes);
  const remark = [modeRemark(old, tip), compared.remark].filter(Boolean).join(' ');
  const diff = { ...compared, ...(remark && { remark }), ...(from && { movedFrom: from.path }) };
  const unread = bothNames(change).some(({ now }) => now === 'uncovered');

  /** `byText` is an id made from the text alone. A Keep with that id counts only for changes made before the Keep. */
  const partOf = (id: string, byText: string, regions: Region[]): Part => ({
    id,
    kept: kept.has(id) ? !!kept.get(id) : latestOf(regions) < (kept.get(byText) ?? 0),
    standing: unread || regions.some(hasOthersEdits) ? 'conflict' : 'applied',
    ...(regions.some(({ mixed }) => mixed) && { mixed: true }),
  });

  if (!base || !tip || compared.remark || diff.hunks.length === 0 || !areAlikeTexts(base, tip)) {
    const regions = bothNames(change).flatMap((one) => one.regions);
    const byText = idFrom(path, ...[base, tip].map((side) => side && versionOfContent(side)));
    const part = partOf(idFrom(byText, originsOf(regions)), byText, regions);
    return { diff, whole: true, parts: [part], without: (chosen) => (chosen(part) ? base : tip) };
  }
  // Line numbers and context are left out of an id, since edits elsewhere change them.
  const made = regionsByHunk(diff.hunks, change.regions);
  const texts = diff.hunks.map(({ lines }) => idFrom(lines.filter((line) => /^[-+]/.test(line))));
  const keys = texts.map((text, at) => idFrom(text, originsOf(made[at] ?? [])));
  const parts = made.map((regions, at) =>
    partOf(idFrom(path, keys[at], occurrence(keys, at)), idFrom(path, texts[at], occurrence(texts, at)), regions),
  );
  const without = (chosen: (part: Part) => boolean) => {
    const marks = parts.map(chosen);
    if (marks.every(Boolean)) return base;
    return withoutHunks(
      base,
      tip,
      diff.hunks.filter((_, index) => marks[index]),
    );
  };
  return { diff, whole: false, parts, without };
}
