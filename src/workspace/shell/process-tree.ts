// Every process that a terminal has started, including those that left its session or lost their parent.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { namesIn, readLink } from '../../platform/paths.ts';
import { findProgram } from '../../platform/shell-programs.ts';
import { macProcessesSync } from './mac-processes.ts';

/** Set to the terminal's id and inherited, which is how a daemon is still recognised. */
export const markVariable = 'TERM_SESSION_ID';
/** On macOS, all that one shell host starts inherits this, so that it can be found when the host has gone. */
export const hostVariable = 'SIGHTLINE_SHELL_HOST';

export interface Process {
  /** As /proc numbers it. */
  pid: number;
  /** As `kill` and the PTY number it. */
  localPid: number;
  parent: number;
  /** The session on Linux, else the process group. */
  group: number;
  name: string;
  /** `R` is running, `S` asleep and `Z` dead. */
  state: string;
}

export interface ListedProcess extends Process {
  /** Its value of the marking variable. */
  mark?: string;
  /** How long it has run on a processor. Only macOS lists this. */
  cpuTime?: string;
}

/** Empty when the process has gone, or is not ours to look at. */
export function readProc(pid: number | 'self', file: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

export const listProc = (pid: number, folder: 'fd' | 'task'): string[] => namesIn(`/proc/${pid}/${folder}`);

export const openFile = (pid: number, descriptor: number | string): string =>
  readLink(`/proc/${pid}/fd/${descriptor}`) ?? '';

const linux = process.platform === 'linux';
const mac = process.platform === 'darwin';
const allPids = () => (linux ? fs.readdirSync('/proc').map(Number).filter(Number.isInteger) : []);

const field = (status: string, name: string) =>
  new RegExp(`^${name}:\\t(.*)$`, 'm').exec(status)?.[1]?.split('\t') ?? [];
/** How many PID namespaces lie between /proc's and this process's. There is one in a sandbox that root started. */
const depth = Math.max(field(readProc('self', 'status'), 'NSpid').length - 1, 0);

function describe(pid: number): Process[] {
  const status = readProc(pid, 'status');
  const own = (name: string) => Number(field(status, name)[depth]);
  const [name = '', state = '', parent] = ['Name', 'State', 'PPid'].map((one) => field(status, one)[0]);
  const localPid = own('NSpid');
  return localPid ? [{ pid, localPid, parent: Number(parent), group: own('NSsid'), name, state: state.charAt(0) }] : [];
}

export function trySignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has just ended, or belongs to another user now.
  }
}

/** Kills what a host's commands have left on macOS. Linux does that by closing their namespace. */
export function killLeftovers(hostId: string): void {
  for (const { pid, mark } of macProcessesSync(hostVariable)) {
    if (mark === hostId && pid !== process.pid) trySignal(pid, 'SIGKILL');
  }
}

/** Stands for whatever may be running while macOS gives no list, so that nothing is taken to have ended. */
const unlisted: Process = { pid: 0, localPid: 0, parent: 0, group: 0, name: 'unlisted processes', state: 'R' };

export class ProcessTree {
  /** Processes that existed before the terminal, and so are skipped. */
  #older = new Set(allPids());
  /** A process that was once found in the tree stays a member. */
  #known = new Set<number>();
  #listing = { askedAt: 0, failed: false, processes: [] as ListedProcess[] };

  /** Must be made before the terminal's first process is. `listOutside` is for a shell host on macOS. */
  constructor(
    private readonly id: string,
    private readonly listOutside?: () => Promise<ListedProcess[]>,
  ) {}

  /** With `listOutside`, the other methods go by the list that this has fetched. */
  async refresh(): Promise<void> {
    if (!mac || !this.listOutside) return;
    const askedAt = performance.now();
    const listed = await this.listOutside().catch(() => []);
    if (askedAt < this.#listing.askedAt) return;
    const before = new Map(this.#listing.processes.map(({ pid, cpuTime }) => [pid, cpuTime]));
    // A build is often asleep at the instant when it is listed. One that has worked since the last list is running.
    const working = ({ pid, state, cpuTime }: ListedProcess) =>
      state === 'U' || (state !== 'Z' && before.get(pid) !== cpuTime);
    const processes = listed.map((one) => (working(one) ? { ...one, state: 'R' } : one));
    // A true list has at least this process. When the kernel refuses `ps`, it prints none and reports success.
    const failed = processes.length === 0;
    this.#listing = { askedAt, failed, processes: failed ? this.#listing.processes : processes };
  }

  members(leader: number): Process[] {
    const candidates = this.#candidates().filter(({ state }) => state !== 'Z');
    const belongs = (one: ListedProcess) => one.mark === this.id || one.group === leader || this.#known.has(one.pid);
    const pids = new Set(candidates.filter(belongs).map(({ pid }) => pid));
    // A set also visits what is added during the loop, so this reaches every generation.
    for (const pid of pids) for (const one of candidates) if (one.parent === pid) pids.add(one.pid);
    this.#known = pids;
    return [...candidates.filter(({ pid }) => pids.has(pid)), ...(this.#listing.failed ? [unlisted] : [])];
  }

  /** Returns whether there was any process to signal. */
  signal(leader: number, signal: NodeJS.Signals): boolean {
    if (process.platform === 'win32') {
      const taskkill = findProgram('taskkill');
      return (
        !!taskkill && spawnSync(taskkill, ['/pid', String(leader), '/t', '/f'], { windowsHide: true }).status === 0
      );
    }
    const members = this.members(leader).filter((one) => one !== unlisted);
    // The group also holds what has started since the list was made.
    const asGroup = mac && leader > 1;
    if (asGroup) trySignal(-leader, signal);
    for (const { localPid, group } of members) if (!asGroup || group !== leader) trySignal(localPid, signal);
    return members.length > 0 && !this.#listing.failed;
  }

  #candidates(): ListedProcess[] {
    if (!linux) return mac && !this.listOutside ? macProcessesSync(markVariable) : this.#listing.processes;
    const present = allPids();
    this.#older = new Set(present.filter((pid) => this.#older.has(pid)));
    const marked = (pid: number) => readProc(pid, 'environ').includes(`${markVariable}=${this.id}`);
    return present
      .filter((pid) => !this.#older.has(pid))
      .flatMap(describe)
      .map((one) => (marked(one.pid) ? { ...one, mark: this.id } : one));
  }
}

/** The sockets that these processes hold, as /proc names them. */
export const socketsOf = (processes: Process[]): Set<string> =>
  new Set(
    processes
      .flatMap(({ pid }) => listProc(pid, 'fd').map((descriptor) => openFile(pid, descriptor)))
      .filter((file) => file.startsWith('socket:')),
  );
