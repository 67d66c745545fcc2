// Every process that a terminal has started, including those that left its session or lost their parent.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { namesIn, readLink } from '../../platform/paths.ts';

/** Set to the terminal's id and inherited, which is how a daemon is still recognised. */
export const markVariable = 'TERM_SESSION_ID';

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

function listWithPs(mark: string): (Process & { marked: boolean })[] {
  const columns = 'pid=,ppid=,pgid=,state=,command=';
  const { stdout } = spawnSync('/bin/ps', ['-xEww', '-o', columns], { encoding: 'utf8', maxBuffer: 2 ** 26 });
  return [...(stdout ?? '').matchAll(/^ *(\d+) +(\d+) +(\d+) (\S)\S* +(\S+).*$/gm)].map(
    ([line, pid, parent, group, state = '', name = '']) => ({
      pid: Number(pid),
      localPid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      name,
      state,
      marked: line.includes(mark),
    }),
  );
}

export class ProcessTree {
  /** Processes that existed before the terminal, and so are skipped. */
  #older = new Set(allPids());
  /** A process that was once found in the tree stays a member. */
  #known = new Set<number>();
  readonly #mark: string;

  /** Must be made before the terminal's first process is. */
  constructor(id: string) {
    this.#mark = `${markVariable}=${id}`;
  }

  members(leader: number): Process[] {
    const candidates = this.#candidates().filter(({ state }) => state !== 'Z');
    const pids = new Set(
      candidates.filter((one) => one.marked || one.group === leader || this.#known.has(one.pid)).map(({ pid }) => pid),
    );
    // A set also visits what is added during the loop, so this reaches every generation.
    for (const pid of pids) for (const one of candidates) if (one.parent === pid) pids.add(one.pid);
    this.#known = pids;
    return candidates.filter(({ pid }) => pids.has(pid));
  }

  /** Returns whether there was any process to signal. */
  signal(leader: number, signal: NodeJS.Signals): boolean {
    if (process.platform === 'win32') return spawnSync('taskkill', ['/pid', String(leader), '/t', '/f']).status === 0;
    const members = this.members(leader);
    for (const { localPid } of members) {
      try {
        process.kill(localPid, signal);
      } catch {
        // It has just ended, or belongs to another user now.
      }
    }
    return members.length > 0;
  }

  #candidates(): (Process & { marked: boolean })[] {
    if (!linux) return process.platform === 'win32' ? [] : listWithPs(this.#mark);
    const present = allPids();
    this.#older = new Set(present.filter((pid) => this.#older.has(pid)));
    return present
      .filter((pid) => !this.#older.has(pid))
      .flatMap(describe)
      .map((one) => ({ ...one, marked: readProc(one.pid, 'environ').includes(this.#mark) }));
  }
}

/** The sockets that these processes hold, as /proc names them. */
export const socketsOf = (processes: Process[]): Set<string> =>
  new Set(
    processes
      .flatMap(({ pid }) => listProc(pid, 'fd').map((descriptor) => openFile(pid, descriptor)))
      .filter((file) => file.startsWith('socket:')),
  );
