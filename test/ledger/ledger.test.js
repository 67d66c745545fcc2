import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { Ledger } from '../../src/ledger/ledger.ts';
import { scratchFolder } from '../support/scratch.js';

const summary = (id, project, updatedAt) => ({ id, project, title: id, status: 'idle', updatedAt });
const notice = (sessionId, seq) => ({ type: 'notice', sessionId, seq, at: 1, level: 'info', text: `'); --\0\ud800` });

test('events are stored together or not at all, and come back as they were', () => {
  const ledger = new Ledger(scratchFolder());
  ledger.append(summary('s', '/p', 1), [notice('s', 1)]);
  expect(() => ledger.append(summary('s', '/p', 2), [notice('s', 2), notice('s', 1)])).toThrow('could not be saved');
  expect(ledger.events('s')).toEqual([notice('s', 1)]);
  expect(ledger.summary('s').updatedAt).toBe(1);
});

test("a project's old session is found behind another project's many", () => {
  const ledger = new Ledger(scratchFolder());
  ledger.append(summary('old', '/a', 1), []);
  for (let i = 2; i < 62; i++) ledger.append(summary(`new${i}`, '/b', i), []);
  expect(ledger.sessions('/a', 10).map((session) => session.id)).toEqual(['old']);
  expect(ledger.sessions('/b', 2, 10).map((session) => session.id)).toEqual(['new9', 'new8']);
});

test('a session has one writer at a time', () => {
  const home = scratchFolder();
  const [first, second] = [new Ledger(home), new Ledger(home)];
  const release = first.claim('s');
  expect(second.claim('s')).toBeUndefined();
  release();
  expect(second.claim('s')).toBeTypeOf('function');
});

test('a newer format is refused', () => {
  const home = scratchFolder();
  const database = new Database(path.join(home, 'ledger.db'));
  database.pragma('user_version = 999');
  database.close();
  expect(() => new Ledger(home)).toThrow(/written by a newer Sightline \(format 999/);
});

test('a damaged file is named and left as it is', () => {
  const damaged = 'not a database '.repeat(100);
  const home = scratchFolder({ 'ledger.db': damaged });
  expect(() => new Ledger(home)).toThrow(/ledger\.db is damaged/);
  expect(fs.readFileSync(path.join(home, 'ledger.db'), 'utf8')).toBe(damaged);
});
