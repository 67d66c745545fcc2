// A user and an agent take turns at one repository. Each line that either writes is unique and names its author.

import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changedLines, equip, session, shell, write } from '../features/changes/rig.js';
import { openSession, until } from '../support/engine.js';
import { runs } from '../support/length.js';
import { git, scratchRepository, writeFiles } from '../support/scratch.js';

const textOf = (lines) => lines.map((line) => `${line}\n`).join('');
const firstLines = (name, length) => textOf(Array.from({ length }, (_, n) => `first ${name}${n}`));
const pick = (list, n) => list[n % list.length];
const signed = (lines, sign) => lines.filter((line) => line[0] === sign).map((line) => line.slice(1));
const allLines = (tree) => Object.values(tree).flat();
const less = (lines, others) => lines.filter((line) => !others.includes(line)).sort();
const partsOf = ({ files }) =>
  files.flatMap((file) =>
    file.parts.map((part, at) => ({
      ...part,
      file,
      lines: changedLines(file.whole ? file : { hunks: [file.hunks[at]] }),
    })),
  );

class World {
  count = 0;
  /** Each message, and how many lines had been written before it. */
  messages = [];
  /** The user's lines that were saved while a command ran, and so may be taken for the command's. */
  doubtful = new Set();
  everCommitted = new Set();
  inHead = [];

  constructor(s) {
    this.s = s;
  }

  git = (...args) => git(this.s.root, ...args);
  line = (author) => `${author} ${this.count++}`;

  tree() {
    const names = fs.readdirSync(this.s.root).filter((name) => !name.startsWith('.'));
    return Object.fromEntries(names.map((name) => [name, this.s.text(name).split('\n').slice(0, -1)]));
  }

  headMoved() {
    this.inHead = this.git('grep', '-h', '', 'HEAD').split('\n');
    for (const line of this.inHead) this.everCommitted.add(line);
  }

  /** Inserts, replaces or deletes a line, most often at one that has been changed before. */
  edited(author, [file, place, kind]) {
    const [name, lines] = pick(Object.entries(this.tree()), file) ?? [`file${this.count}`, []];
    const changed = lines.flatMap((line, at) => (line.startsWith('first') ? [] : at));
    const at = (place % 3 > 0 ? pick(changed, place) : undefined) ?? place % (lines.length || 1);
    const [removed, added] = pick(
      [
        [0, 1],
        [0, 2],
        [1, 1],
        [1, 1],
        [1, 0],
      ],
      kind,
    );
    return [name, textOf(lines.toSpliced(at, removed, ...Array.from({ length: added }, () => this.line(author))))];
  }

  async turn(stepsOf) {
    const { count } = this;
    this.messages.push({ count, seq: await this.s.does(stepsOf()) });
  }

  commitAll() {
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', 'Mine');
  }

  /** Holds an undoing to its preview, and perhaps takes it back. */
  async undoing(preview, act, takeBack) {
    const before = this.tree();
    const { seq } = await act({ confirmed: true, partial: true, shown: preview.files });
    const after = this.tree();
    const effects = Object.keys({ ...before, ...after })
      .filter((path) => JSON.stringify(before[path]) !== JSON.stringify(after[path]))
      .map((path) => `${path} ${after[path] ? (before[path] ? 'change' : 'restore') : 'delete'}`);
    const promised = preview.files.filter(({ effect }) => effect !== 'conflict');
    expect(effects.sort()).toEqual(promised.map(({ path, effect }) => `${path} ${effect}`).sort());
    const warned = promised.filter(({ by }) => by === 'command').flatMap(({ path }) => before[path] ?? []);
    const lost = less(allLines(before), allLines(after)).filter((line) => line.startsWith('user'));
    expect(lost.filter((line) => !this.doubtful.has(line) || !warned.includes(line))).toEqual([]);
    if (takeBack && seq) {
      await takeBack(seq);
      expect(this.tree()).toEqual(before);
    }
    return { before, after };
  }

  /** What Changes shows is in the files, where it says, and is all that the agent has left uncommitted. */
  async look() {
    const [changes, tree] = [await this.s.changes(), this.tree()];
    const parts = partsOf(changes);
    for (const { file, id, standing, lines } of parts.filter((part) => part.standing === 'applied')) {
      for (const hunk of file.whole ? file.hunks : [file.hunks[file.parts.findIndex((part) => part.id === id)]]) {
        const side = hunk.lines.filter((line) => line[0] !== '-');
        const numbers = file.numbers?.[file.hunks.indexOf(hunk)] ?? side.map((_, at) => hunk.newStart + at);
        for (const [at, line] of side.entries())
          if (line[0] === '+') expect(tree[file.path][numbers[at] - 1], standing).toBe(line.slice(1));
      }
      if (file.by === 'tool') expect(signed(lines, '+').filter((line) => line.startsWith('user'))).toEqual([]);
      if (file.by === 'tool') expect(signed(lines, '+').filter((line) => this.inHead.includes(line))).toEqual([]);
    }
    const added = signed(
      parts.flatMap(({ lines }) => lines),
      '+',
    );
    const uncommitted = allLines(tree).filter((line) => line.startsWith('agent') && !this.everCommitted.has(line));
    expect(less(uncommitted, added)).toEqual([]);
    this.parts = parts;
  }
}

const moves = {
  agentEdits: (w, numbers) => w.turn(() => write(...w.edited('agent', numbers))),
  agentCreates: (w) => w.turn(() => write(`file${w.count}`, textOf([w.line('agent'), w.line('agent')]))),

  async agentRenames(w, [file]) {
    const [from, to] = [pick(Object.keys(w.tree()), file), `file${w.count++}`];
    if (!from) return;
    await w.turn(() => shell(`mv ${from} ${to}`));
    expect(w.tree()).toHaveProperty(to);
  },

  userEdits: (w, numbers) => writeFiles(w.s.root, Object.fromEntries([w.edited('user', numbers)])),

  async userSavesDuringCommand(w, numbers) {
    const name = pick(Object.keys(w.tree()), numbers[1]) ?? 'a';
    const turn = w.turn(() =>
      shell(`: > .started; until [ -e .go ]; do sleep 0.02; done; rm .started .go; echo ${w.line('agent')} >> ${name}`),
    );
    await until(() => fs.existsSync(w.s.file('.started')));
    const before = allLines(w.tree());
    moves.userEdits(w, numbers);
    for (const line of less(allLines(w.tree()), before)) w.doubtful.add(line);
    writeFiles(w.s.root, { '.go': '' });
    await turn;
  },

  userCommits(w) {
    w.commitAll();
    w.headMoved();
  },

  userSwitchesBranch(w) {
    w.commitAll();
    w.headMoved();
    w.git('switch', '-q', '-');
    w.headMoved();
  },

  async userStashesAndReturns(w) {
    const { parts } = w;
    if (w.git('stash', '-u').startsWith('No')) return;
    await w.look();
    expect(
      signed(
        w.parts.flatMap(({ lines }) => lines),
        '+',
      ).filter((line) => line.startsWith('agent')),
    ).toEqual([]);
    w.git('stash', 'pop', '-q');
    w.git('reset', '-q');
    await w.look();
    expect(w.parts).toEqual(parts);
  },

  async revertsPart(w, [which, redo]) {
    const part = pick(w.parts, which);
    if (!part) return;
    const selection = { scope: session, ids: [part.id] };
    const preview = await w.s.call('changes.preview', selection);
    expect(preview.files.some(({ effect }) => effect === 'conflict')).toBe(part.standing === 'conflict');
    const takeBack = redo % 3 === 0 && ((seq) => w.s.call('changes.redo', { seq }));
    const { before, after } = await w.undoing(preview, (consent) => w.s.revert({ ...selection, ...consent }), takeBack);
    const [added, removed] = ['+', '-'].map((sign) => (part.standing === 'applied' ? signed(part.lines, sign) : []));
    const [old, next] = [before[part.file.path] ?? [], after[part.file.movedFrom ?? part.file.path] ?? []];
    if (part.standing === 'applied')
      expect([less(old, next), less(next, old)]).toEqual([less(added, removed), less(removed, added)]);
  },

  async rewinds(w, [which, undo]) {
    if (w.messages.length === 0) return;
    const { seq, count } = pick(w.messages, which);
    const preview = await w.s.call('rewind.preview', { seq });
    const act = (consent) => w.s.call('rewind.apply', { seq, what: 'files', ...consent });
    const { after } = await w.undoing(
      preview,
      act,
      undo % 3 === 0 && ((made) => w.s.call('rewind.undo', { seq: made })),
    );
    const spared = preview.files.filter(({ effect }) => effect === 'conflict').map(({ path }) => path);
    const left = Object.entries(after).flatMap(([path, lines]) => (spared.includes(path) ? [] : lines));
    const isLater = (line) => line.startsWith('agent') && Number(line.split(' ')[1]) >= count;
    expect(left.filter((line) => isLater(line) && !w.everCommitted.has(line))).toEqual([]);
  },

  async commitsParts(w, [chosen]) {
    await w.s.keep({ ids: w.parts.map(({ id }) => id), kept: false });
    const parts = w.parts.filter((_, at) => chosen % 2 === 0 || (chosen >> at) & 1);
    if (parts.length === 0) return;
    const [ids, tree, inHead] = [parts.map(({ id }) => id), w.tree(), w.inHead];
    await w.s.keep({ ids });
    const refusal = await w.s.commit({ ids }).then(
      () => undefined,
      (error) => error,
    );
    w.headMoved();
    expect([w.tree(), w.git('diff', '--cached')]).toEqual([tree, '']);
    const [added, removed] = ['+', '-'].map((sign) =>
      signed(
        parts.flatMap(({ lines }) => lines),
        sign,
      ),
    );
    if (refusal) {
      expect(w.inHead).toEqual(inHead);
      expect(['commit.entangled', 'commit.empty']).toContain(refusal.code);
      // Only work that is in no commit can stand in the way.
      const others = w.git('diff', 'HEAD').match(/^[-+](user|first|agent).*/gm) ?? [];
      const stray = less(
        [...others, ...less(removed, inHead).map((line) => `?${line}`)],
        w.parts.flatMap(({ lines }) => lines),
      );
      expect(
        stray.length + less(allLines(tree), [...inHead, ...added]).length + Number(refusal.code === 'commit.empty'),
      ).toBeGreaterThan(0);
    } else
      expect([less(w.inHead, inHead), less(inHead, w.inHead)]).toEqual([
        less(added, [...removed, ...inHead]),
        less(removed, added).filter((line) => inHead.includes(line)),
      ]);
  },
};

const weights = { agentEdits: 7, userEdits: 5, revertsPart: 2, rewinds: 2, commitsParts: 2 };
const kind = fc.oneof(
  ...Object.keys(moves).map((name) => ({ arbitrary: fc.constant(name), weight: weights[name] ?? 1 })),
);
const number = fc.noBias(fc.nat(59));
const script = fc.array(fc.tuple(fc.noBias(kind), fc.tuple(number, number, number)), { minLength: 16, maxLength: 16 });

test('Changes, Revert, Rewind and Commit do what they showed, and lose nothing of the user’s', {
  timeout: 900_000,
}, async () => {
  const property = fc.asyncProperty(script, async (steps) => {
    const root = scratchRepository({ a: firstLines('a', 24), b: firstLines('b', 4), '.gitignore': '.started\n.go\n' });
    git(root, 'switch', '-qc', 'other');
    const world = new World(equip(await openSession([], { root, attended: false })));
    const story = [];
    try {
      world.headMoved();
      await world.look();
      for (const [name, numbers] of steps) {
        story.push(`${name} ${numbers}`);
        await moves[name](world, numbers);
        story.push(`  ${JSON.stringify(world.tree()).replaceAll(/"|first /g, '')}`);
        await world.look();
      }
    } catch (error) {
      throw new Error(story.join('\n'), { cause: error });
    } finally {
      await world.s.close();
    }
  });
  await fc.assert(property, { numRuns: runs(3, 12), endOnFailure: true });
});
