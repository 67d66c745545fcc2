// From a layout to bubblewrap's arguments, with the files that its mounts need.
import fs from 'node:fs';
import path from 'node:path';
import { fromNulList, gitIn } from '../../platform/git.ts';
import { isInside, statsOf } from '../../platform/paths.ts';
import { repositoryRoot } from '../../platform/repository.ts';
import { type Layout, type Mount, mountFinder, withParents } from './layout.ts';
import type { Scratch } from './scratch.ts';

export interface Bubblewrap {
  args: string[];
  /** An fstab file that is mounted afterwards, when there are too many mounts for bubblewrap. */
  table?: string;
}

/** Bubblewrap's time grows with the square of its mounts, and it takes no more than 3,000. */
const mostMounts = 300;

interface Bind {
  from: string;
  at: string;
}

const same = (at: string): Bind => ({ from: at, at });
const isFolder = (file: string) => fs.statSync(file, { throwIfNoEntry: false })?.isDirectory() === true;

function mountArguments({ at, kind, from = at }: Mount): string[] {
  switch (kind) {
    case 'read':
      // The user may have removed it since it was listed.
      return ['--ro-bind-try', at, at];
    case 'write':
    case 'scratch':
      return ['--bind', from, at];
    case 'layer':
      return ['--overlay-src', at, '--tmp-overlay', at];
    case 'empty':
      return ['--tmpfs', at];
    case 'link':
      return [];
  }
}

/** Commands can write where mount points go, so anything in the way is removed and no link is followed. */
function makeMountPoint(standIn: string, place: string, { at, kind }: Mount): string[] {
  const line = withParents(place).filter((one) => one.length > standIn.length);
  for (const file of line.toReversed()) {
    const found = statsOf(file);
    const link = file === place && kind === 'link' ? fs.readlinkSync(at) : undefined;
    const folder = file !== place || kind === 'empty' || isFolder(at);
    const fits = link
      ? found?.isSymbolicLink() && fs.readlinkSync(file) === link
      : folder
        ? found?.isDirectory()
        : found?.isFile();
    if (fits) continue;
    fs.rmSync(file, { recursive: true, force: true });
    if (link) fs.symlinkSync(link, file);
    else if (folder) fs.mkdirSync(file);
    else fs.writeFileSync(file, '', { flag: 'wx' });
  }
  return line;
}

/** Also removes mount points whose real file is gone, which would otherwise show as empty files. */
function makeMountPoints(mounts: Mount[], scratch: Scratch): void {
  const mountOf = mountFinder(mounts);
  const wanted = new Set(
    mounts.flatMap((mount) => {
      const { at, from } = mountOf(path.dirname(mount.at)) ?? {};
      return at && from ? makeMountPoint(from, path.join(from, path.relative(at, mount.at)), mount) : [];
    }),
  );
  const standIns = mounts.flatMap(({ from }) => from ?? []);
  for (const file of scratch.mountPoints) {
    if (wanted.has(file) || !standIns.some((folder) => isInside(folder, file))) continue;
    scratch.mountPoints.delete(file);
    try {
      if (fs.realpathSync(path.dirname(file)) !== path.dirname(file)) continue;
      if (statsOf(file)?.isDirectory()) fs.rmdirSync(file);
      else fs.unlinkSync(file);
    } catch {
      // A command has removed it, or keeps something in it.
    }
  }
  for (const file of wanted) scratch.mountPoints.add(file);
}

/** A masked folder shows the files that git tracks, unreadable. Were they missing, git would take them for deleted. */
async function maskFor(file: string, root: string, scratch: Scratch): Promise<string> {
  if (!isFolder(file)) return '/dev/null';
  const top = repositoryRoot(path.dirname(file));
  const ours = top && (isInside(top, root) || isInside(root, top));
  const listing = ours ? gitIn(file)(['ls-files', '-z']).then(fromNulList, () => []) : [];
  const tracked = (await listing).filter((name) => isInside(file, path.resolve(file, name)));
  if (tracked.length === 0) return scratch.sub('control/blank');
  const mask = fs.mkdtempSync(path.join(scratch.control, 'mask-'));
  for (const name of new Set(tracked)) {
    await fs.promises.mkdir(path.dirname(path.join(mask, name)), { recursive: true });
    await fs.promises.writeFile(path.join(mask, name), '', { mode: 0 });
  }
  return mask;
}

const inTable = (file: string) =>
  file.replace(/[ \t\n\\]/g, (one) => `\\${one.charCodeAt(0).toString(8).padStart(3, '0')}`);
const row = (options: string) => (bind: Bind) => `${inTable(bind.from)} ${inTable(bind.at)} none ${options} 0 0\n`;
const binding = (option: string) => (bind: Bind) => [option, bind.from, bind.at];

export async function bubblewrapFor(layout: Layout, root: string, home: string, scratch: Scratch): Promise<Bubblewrap> {
  const { mounts, readOnly, masked, pinned } = layout;
  const masks: Bind[] = [];
  for (const at of masked) masks.push({ from: await maskFor(at, root, scratch), at });
  makeMountPoints(mounts, scratch);

  const closing = [...readOnly.map(same), ...masks];
  const mountOf = mountFinder(mounts);
  // A mount over a real file vanishes when the file is replaced. In a folder that we build, the file is just left out.
  const leftOut = new Set(masked.filter((at) => mountOf(at)?.at === at && mountOf(path.dirname(at))?.from));
  const many = closing.length + pinned.length > mostMounts;
  const table = many ? path.join(fs.mkdtempSync(path.join(scratch.control, 'table-')), 'fstab') : undefined;
  const mountsLate = pinned.length > mostMounts;
  const rows = [
    ...(mountsLate ? pinned.map(same).map(row('rbind')) : []),
    ...readOnly.map(same).map(row('rbind,ro,nosuid,nodev')),
    ...masks.map(row('bind,ro,nosuid,nodev,noexec')),
  ];
  if (table) fs.writeFileSync(table, rows.join(''));

  // A folder cannot be renamed while anything is mounted on it, even beneath another mount. These mounts are covered
  // by later ones, so that files can still be moved in and out of the folders.
  const earlyMounts = mountsLate ? [] : pinned.map(same).flatMap(binding('--ro-bind'));
  return {
    table,
    args: [
      ...['--ro-bind', '/', '/', ...earlyMounts],
      ...mounts.filter(({ at, kind }) => !leftOut.has(at) && (at !== '/' || kind !== 'read')).flatMap(mountArguments),
      ...(many ? [] : closing.flatMap(binding('--ro-bind'))),
      ...['--remount-ro', home, '--dev', '/dev', '--proc', '/proc'],
    ],
  };
}
