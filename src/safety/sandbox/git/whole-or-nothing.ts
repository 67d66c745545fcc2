// Git that cannot replace a file says so and carries on, which leaves the change half made. So the files that a
// command would replace are worked out first, and it is refused if the sandbox keeps it from any of them.
import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../../../platform/paths.ts';
import { prompt } from '../../../platform/prompt-files.ts';
import { hasFlag, operands, optionValues, texts, type Word } from '../../shell/words.ts';
import { type Invocation, Refusal, type Repository, within } from './invocation.ts';

const mostNamed = 10;
const names = ['--name-only', '-z', '--no-renames', '--no-relative'];
const harmless = ['--quit', '--edit-todo', '--show-current-patch', '--dry-run', '--help'];

/** Each method gives the files that one kind of command would write or remove, from the top of the repository. */
class AffectedFiles {
  readonly #args: Word[];

  constructor(
    private readonly git: Invocation,
    private readonly gitFolder: string,
  ) {
    this.#args = git.args;
  }

  of(subcommand: string): string[] {
    if (this.#has(...harmless)) return [];
    if (this.#has('--abort')) return this.#aborting();
    if (this.#has('--continue', '--skip')) return [...(this.#has('--skip') ? this.#changed() : []), ...this.#toDo()];
    switch (subcommand) {
      case 'checkout':
      case 'switch':
        return this.#checkout();
      case 'restore':
        if (this.#has('-S', '--staged') && !this.#has('-W', '--worktree')) return [];
        return this.#diff(...this.#values('-s', '--source'), '--', ...this.#operands('-s --source'));
      case 'reset':
        return this.#has('--hard', '--merge', '--keep') ? this.#diff(this.#operands()[0] ?? 'HEAD', '--') : [];
      case 'merge':
        return this.#merge(this.#operands('-m -s -X -F --message --strategy --strategy-option --file'));
      case 'rebase':
        return this.#rebase(...this.#operands('-x -s -X --exec --onto --strategy --strategy-option'));
      case 'pull':
        return this.#pull();
      case 'cherry-pick':
      case 'revert':
        return this.#log('--no-walk', '-m', ...this.#operands('-m -X --mainline --strategy').map(previous));
      case 'stash':
        return this.#stash();
      case 'bisect':
        return this.#bisect();
      case 'rm':
        return this.#has('--cached', '-n') ? [] : this.#files('--', ...this.#operands());
      case 'mv':
        return this.#files('--', ...this.#operands().slice(0, -1));
      case 'am':
      case 'apply':
        return this.#has('--check', '--stat', '--numstat', '--cached') ? [] : this.#patches();
      default:
        return [];
    }
  }

  #aborting(): string[] {
    const start = this.#state('rebase-merge/orig-head', 'rebase-apply/orig-head', 'sequencer/head').trim();
    return this.#diff(...(this.git.subcommand === 'rebase' ? [] : ['--cached']), start || 'HEAD', '--');
  }

  /** What the commits that a rebase, a pick or a revert has still to make would change. */
  #toDo(): string[] {
    const steps = this.#state('rebase-merge/git-rebase-todo', 'sequencer/todo').matchAll(
      /^\w+ (?:-[Cc] )?([\da-f]{4,})\b/gm,
    );
    const commits = [...steps].map(([, id = '']) => id);
    return commits.length > 0 ? this.#log('--no-walk', '-m', ...commits) : [];
  }

  /** Reads the first of these state files that exists in the git folder. */
  #state(...names: string[]): string {
    const file = names.map((name) => path.join(this.gitFolder, name)).find(fs.existsSync);
    return file ? fs.readFileSync(file, 'utf8') : '';
  }

  #checkout(): string[] {
    const given = this.#operands('-b -B -c -C --create --force-create --orphan');
    const dashes = texts(this.#args).indexOf('--');
    const pathsAlone = dashes >= 0 && given.length === this.#args.length - dashes - 1;
    const target = pathsAlone ? undefined : this.#commit(given[0]);
    const paths = given.slice(target ? 1 : 0);
    if (paths.length > 0) return this.#diff(...(target ? [target] : []), '--', ...paths);
    const forced = this.#has('-f', '--force', '--discard-changes') ? this.#changed() : [];
    return [...forced, ...(target ? this.#diff('HEAD', target, '--') : [])];
  }

  #merge(given: string[]): string[] {
    const theirs = given.length > 0 ? given.map(previous) : ['@{upstream}'];
    return [...this.#stashedMeanwhile('merge'), ...theirs.flatMap((one) => this.#diff(`HEAD...${one}`, '--'))];
  }

  #rebase(upstream = '@{upstream}', branch = 'HEAD'): string[] {
    const replayed = this.#has('--root') ? this.#log(branch) : this.#log(`${previous(upstream)}..${branch}`);
    const [onto = previous(upstream)] = this.#values('--onto');
    const moved = this.#has('--keep-base') ? [] : this.#diff('HEAD', onto, '--');
    return [...this.#stashedMeanwhile('rebase'), ...replayed, ...moved, ...this.#diff('HEAD', branch, '--')];
  }

  /** The files that a pull changes are only known after a fetch. */
  #pull(): string[] {
    const from = this.#operands('-s -X --strategy --strategy-option --depth');
    if (this.git.ask(['fetch', '--quiet', ...from]) === undefined) return [];
    const rebases = this.#has('-r', '--rebase') || (!this.#has('--no-rebase') && this.#isSet('pull.rebase'));
    return rebases ? this.#rebase('FETCH_HEAD') : this.#merge(['FETCH_HEAD']);
  }

  #stash(): string[] {
    const [first, ...rest] = this.#operands('-m --message');
    const action = first !== undefined && this.#args[0]?.text === first ? first : undefined;
    if (action === 'pop' || action === 'apply' || action === 'branch') {
      const name = rest[action === 'branch' ? 1 : 0] ?? '0';
      const stash = /^\d+$/.test(name) ? `stash@{${name}}` : name;
      const untracked = this.git.list(['ls-tree', '-r', '-z', '--name-only', '--full-tree', `${stash}^3`]);
      const moved = action === 'branch' ? this.#diff('HEAD', `${stash}^`, '--') : [];
      return [...this.#diff(`${stash}^`, stash, '--'), ...untracked, ...moved];
    }
    if (action && action !== 'push' && action !== 'save') return [];
    const given = action === 'save' ? [] : action ? rest : this.#operands('-m --message');
    const paths = given.length > 0 ? given : [':/'];
    const others = this.#has('-a', '--all')
      ? ['-o']
      : this.#has('-u', '--include-untracked')
        ? ['-o', '--exclude-standard']
        : [];
    return [
      ...this.#diff('HEAD', '--', ...paths),
      ...(others.length > 0 ? this.#files(...others, '--', ...paths) : []),
    ];
  }

  #bisect(): string[] {
    const [action = '', ...given] = this.#operands();
    if (!/^(start|good|bad|old|new)$/.test(action) || this.#has('--no-checkout')) return [];
    const marked = this.git.ask(['for-each-ref', '--format=%(objectname)', 'refs/bisect'])?.split('\n') ?? [];
    const ends = new Set([...given, ...marked, 'HEAD'].flatMap((name) => this.#commit(name) ?? []));
    const base = ends.size > 1 ? this.git.ask(['merge-base', '--octopus', ...ends]) : undefined;
    return base ? this.#log(...ends, `^${base}`) : [];
  }

  #patches(): string[] {
    const files = this.#operands('-p -C --directory --exclude --include');
    const rows = files.length > 0 ? this.git.list(['apply', '--numstat', '-z', ...files]) : [];
    return rows.map((row) => row.replace(/^[\d-]+\t[\d-]+\t/, ''));
  }

  #stashedMeanwhile(kind: string): string[] {
    return this.#has('--autostash') || this.#isSet(`${kind}.autoStash`) ? this.#changed() : [];
  }

  /** A name that is no local branch may be that of one remote's branch. */
  #commit(name: string | undefined): string | undefined {
    if (!name) return undefined;
    const local = this.git.ask(['rev-parse', '--verify', '--quiet', `${previous(name)}^{commit}`]);
    const remote = () =>
      this.git.ask(['for-each-ref', '--count=1', '--format=%(objectname)', `refs/remotes/*/${name}`]);
    return local || (/[*?[]/.test(name) ? undefined : remote()) || undefined;
  }

  #has = (...flags: string[]) => hasFlag(this.#args, ...flags);
  #operands = (valued?: string) => texts(operands(this.#args, valued));
  #values = (...options: string[]) => texts(optionValues(this.#args, ...options));
  #isSet = (key: string) => !/^(false|no|off|0)$/i.test(this.git.ask(['config', key]) ?? 'false');
  #diff = (...args: string[]) => this.git.list(['diff', ...names, '--ignore-submodules', ...args]);
  #changed = () => this.#diff('HEAD', '--');
  #log = (...args: string[]) => this.git.list(['log', '--format=', '--no-show-signature', ...names, ...args, '--']);
  #files = (...args: string[]) => this.git.list(['ls-files', '-z', '--full-name', ...args]);
}

const previous = (name: string) => (name === '-' ? '@{-1}' : name);

export function refuseUnlessWhole(git: Invocation, { top, gitFolder, common }: Repository): void {
  const { open, writable, readOnly, masked } = git.plan;
  const inTree = (file: string) => !isInside(common, file) && (isInside(top, file) || isInside(file, top));
  const isOpen = open ? () => true : within(writable);
  if (isOpen(top) && ![...readOnly, ...masked].some(inTree)) return;

  const files = [...new Set(new AffectedFiles(git, gitFolder).of(git.subcommand))];
  const obstacles = { masked: within(masked), 'read-only': within(readOnly), outside: (file: string) => !isOpen(file) };
  for (const [kind, blocks] of Object.entries(obstacles)) {
    const blocked = files.filter((name) => blocks(path.join(top, name)));
    if (blocked.length === 0) continue;
    const values = { files: blocked.slice(0, mostNamed).join(', '), more: Math.max(blocked.length - mostNamed, 0) };
    const why = prompt('git', `not-whole.${kind}`);
    throw new Refusal(prompt('git', 'not-whole', { ...values, subcommand: git.subcommand, why }));
  }
}
