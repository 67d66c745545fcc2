import { expect, test } from 'vitest';
import { chunksOf } from '../../src/code-index/chunks/chunks.ts';
import { matchExpression, queryWords } from '../../src/code-index/ranking/query.ts';
import { joinHits } from '../../src/code-index/ranking/ranking.ts';

const hit = (path, score, more) => ({ path, score, line: 1, name: '', text: '', ...more });
const paths = (...args) => joinHits(...args).map(({ path }) => path);

test('what both words and meaning find comes before what one of them does', () => {
  const byWords = [hit('words.ts', 10), hit('both.ts', 8)];
  const byMeaning = [hit('meaning.ts', 0.6), hit('both.ts', 0.55), hit('far.ts', 0.2)];
  expect(paths('retry a request', byWords, byMeaning)).toEqual(['both.ts', 'words.ts', 'meaning.ts', 'far.ts']);
  expect(paths('retry a request', [], byMeaning)).toEqual(['meaning.ts', 'both.ts', 'far.ts']);
  expect(paths('retry a request', [], [])).toEqual([]);
});

test("an identifier's definition comes first and its uses next, whatever their scores", () => {
  const near = hit('near.ts', 20, { name: 'saveAllFiles', text: 'function saveAllFiles() {}' });
  const byWords = [
    near,
    hit('use.ts', 9, { text: 'store.saveAll()' }),
    hit('cache.ts', 5, { name: 'Cache.saveAll', text: 'saveAll() {}' }),
    hit('store.ts', 1, { name: 'Store.open, Store.saveAll', text: 'saveAll() {}' }),
  ];
  const byMeaning = [{ ...near, score: 0.9 }];
  expect(paths('saveAll', byWords, byMeaning)).toEqual(['cache.ts', 'store.ts', 'use.ts', 'near.ts']);
  expect(paths('Store::saveAll()', byWords, byMeaning)).toEqual(['store.ts', 'cache.ts', 'use.ts', 'near.ts']);
});

test('a query has a word that the definition has and its uses lack, even for a name as common as "all"', async () => {
  const [definition] = await chunksOf('a.js', 'function all() {}');
  const [use] = await chunksOf('b.js', 'all(); all();');
  const found = ({ words }) =>
    queryWords('all').some((word) => Object.values(words).join(' ').split(' ').includes(word));
  expect([found(definition), found(use)]).toEqual([true, false]);
});

test('one file does not fill the list', () => {
  const large = Array.from({ length: 30 }, (_, i) => hit('large.ts', 10 - i / 100, { line: i + 1 }));
  const others = [...'abcdefg'].map((name) => hit(`${name}.ts`, 6));
  const firstTen = paths('open a session', [...large, ...others], []).slice(0, 10);
  expect(firstTen[0]).toBe('large.ts');
  expect(new Set(firstTen).size).toBeGreaterThan(5);
});

test('tests and prose come after code, in any language, unless the query asks for them', () => {
  const hits = [hit('test/login.test.js', 10), hit('docs/login.md', 10), hit('Login.swift', 8)];
  expect(paths('log in', hits, [])[0]).toBe('Login.swift');
  expect(paths('tests of logging in', hits, [])[0]).toBe('test/login.test.js');
  expect(paths('docs on logging in', hits, [])[0]).toBe('docs/login.md');
});

test("nothing in a query is taken as the word index's syntax", () => {
  expect(matchExpression('path: "x* NEAR(y) -z^')).toMatch(/^"\w+"( OR "\w+")*$/);
  expect(matchExpression(' *"" ')).toBeUndefined();
});
