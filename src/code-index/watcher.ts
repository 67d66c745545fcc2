import path from 'node:path';
import type { AsyncSubscription, BackendType, Event } from '@parcel/watcher';
import { displayPath, statsOf } from '../platform/paths.ts';
import { bulkyFolders, packageFolders } from './listing.ts';

/** Unless one is named, the library starts Watchman where that is installed. */
const backends: Partial<Record<string, BackendType>> = { linux: 'inotify', darwin: 'fs-events', win32: 'windows' };
/** The system drops events without a word when its queue is full, so a burst is not believed to be whole. */
const burst = 200;

/** Tells of the changes in a folder, whoever makes them. */
export class FolderWatcher {
  #subscription?: AsyncSubscription;
  /** The pattern that the subscription was made with. Without one, it is made again at the next scan. */
  #unwatched?: string;
  #hasFailed = false;

  constructor(
    private readonly root: string,
    /** Gets the paths of the files that were written, or nothing when only a scan can tell what has changed. */
    private readonly changed: (written?: string[]) => void,
  ) {}

  get isWatching(): boolean {
    return this.#subscription !== undefined && this.#unwatched !== undefined;
  }

  /** Watches at least the folders of these files. Resolves to true if it has only now begun to. */
  async cover(names: string[]): Promise<boolean> {
    const inUse = new Set(names.flatMap((name) => name.split('/')));
    const folders = [...packageFolders, ...bulkyFolders.filter((name) => !inUse.has(name))];
    const unwatched = `(^|[\\\\/])(${folders.join('|').replaceAll('.', '\\.')})($|[\\\\/])`;
    if (this.#hasFailed || unwatched === this.#unwatched) return false;
    await this.stop();
    try {
      const { default: watcher } = await import('@parcel/watcher');
      const options = { ignore: [new RegExp(unwatched)], backend: backends[process.platform] };
      this.#unwatched = unwatched;
      this.#subscription = await watcher.subscribe(this.root, (error, events) => this.#hear(error, events), options);
    } catch {
      // The system has a limit on watched folders. Scans find the changes then.
      this.#hasFailed = true;
    }
    return !this.#hasFailed;
  }

  async stop(): Promise<void> {
    const subscription = this.#subscription;
    this.#subscription = this.#unwatched = undefined;
    await subscription?.unsubscribe().catch(() => {});
  }

  #hear(error: Error | null, events: Event[] = []): void {
    const isLost = error || events.length > burst;
    // On Linux a new folder is watched, but not the folders that were made in it at the same moment.
    const isNewFolder = ({ type, path: file }: Event) => type === 'create' && statsOf(file)?.isDirectory();
    if (error || (process.platform === 'linux' && (isLost || events.some(isNewFolder)))) this.#unwatched = undefined;
    if (isLost || events.some(({ type }) => type !== 'update')) this.changed();
    else this.changed(events.map((event) => displayPath(this.root, path.resolve(event.path))));
  }
}
