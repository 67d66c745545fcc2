import { execFileSync } from 'node:child_process';
import { expect, test, vi } from 'vitest';
import { review } from '../../src/safety/policy/auto-review.ts';
import { pathRule } from '../../src/safety/policy/rules.ts';
import { Permissions } from '../../src/settings/permissions.ts';
import { scratchFolder, writeFiles } from '../support/scratch.js';

const settingsFile = (settings) => ({ '.sightline/settings.json': JSON.stringify(settings) });
const project = (settings = {}) => ({ root: scratchFolder(settingsFile(settings)), home: scratchFolder() });
const wide = {
  mode: 'full',
  providers: { openai: { baseUrl: 'http://localhost:1/v1' } },
  permissions: { allow: ['shell(make)'], deny: ['edit(db)'] },
};

test('an untrusted project can only narrow', () => {
  const permissions = new Permissions(project(wide));
  expect(permissions.projectSettings()).toEqual({ permissions: { ask: [], deny: ['edit(db)'] } });
  expect(permissions.rules({ permissions: { ask: ['host(*)'] } })).toEqual({
    allow: [],
    ask: ['host(*)'],
    deny: ['edit(db)'],
  });
  expect(permissions.trustState().wants).toEqual([
    'Start sessions in full mode',
    'Allow shell(make) without asking',
    'Send your code and your openai key to http://localhost:1/v1',
  ]);
  const asking = new Permissions(project({ mode: 'ask' }));
  expect([asking.projectSettings({ mode: 'auto' }), asking.projectSettings({ mode: 'plan' })]).toEqual([
    { mode: 'ask' },
    {},
  ]);
});

test.each([
  ['an allow rule', settingsFile({ ...wide, permissions: { allow: ['shell(*)'] } }), false],
  ['a dialect', { '.sightline/dialects/a/system.md': 'x' }, false],
  ['a deny rule', settingsFile({ ...wide, permissions: { allow: ['shell(make)'], deny: ['edit(x)'] } }), true],
])('trust outlives a restart; after a change to %s it holds only if nothing widened', (_, files, trusted) => {
  const place = project(wide);
  new Permissions(place).trust();
  const permissions = new Permissions(place);
  expect(permissions.projectSettings()).toEqual(wide);
  writeFiles(place.root, files);
  expect(permissions.trustState()).toMatchObject({ trusted, changed: !trusted });
  expect(permissions.rules({}).allow).toEqual(trusted ? ['shell(make)'] : []);
});

test('trust for one run is not stored, and can be withdrawn', () => {
  const place = project(wide);
  const permissions = new Permissions(place);
  permissions.trustForThisRun();
  expect([permissions.trustState().trusted, new Permissions(place).trustState().trusted]).toEqual([true, false]);
  permissions.distrust();
  expect(permissions.rules({}).allow).toEqual([]);
});

test('grants are shared by all who have the project open, and by no other project', () => {
  const place = project();
  const [one, two] = [new Permissions(place), new Permissions(place)];
  one.grant(['shell(a)']);
  two.grant(['shell(b)']);
  two.revoke('shell(a)');
  expect(() => one.grant(['shell(c)', 'c'])).toThrow('"c" is not a rule');
  expect(one.list({})).toEqual([{ rule: 'shell(b)', effect: 'allow', source: 'grant' }]);
  expect(new Permissions({ ...place, root: scratchFolder() }).list({})).toEqual([]);
});

test('a malformed rule names its file', () => {
  const place = project({ permissions: { deny: ['Bash(rm)'] } });
  expect(() => new Permissions(place).rules({})).toThrow(
    `${place.root}/.sightline/settings.json: "Bash(rm)" is not a rule`,
  );
});

test.each([
  [['ALLOW'], true],
  [['ASK', 'It commits.\nALLOW: The user asked for a commit.'], true],
  [['I would not ALLOW this', 'ALLOW: no, wait.\nASK: Nobody asked for it.'], false],
  [['', 'Probably fine'], false],
  [[new Error('overloaded')], false],
])('a review that answers %j allows: %s', async (answers, allowed) => {
  const left = [...answers];
  const ask = vi.fn(async () => (left[0] instanceof Error ? Promise.reject(left[0]) : left.shift()));
  expect(await review({ kind: 'command', why: '', subject: 'git commit' }, ['Commit it'], ask)).toMatchObject({
    allowed,
  });
  expect(ask).toHaveBeenCalledTimes(answers.length);
});

test('trust is refused for anything but what the user was shown', () => {
  const root = scratchFolder({ '.sightline/dialects/default/prompt.md': 'Be brief.' });
  const permissions = new Permissions({ root, home: scratchFolder() });
  const { hash } = permissions.trustState();
  writeFiles(root, { '.sightline/dialects/default/prompt.md': 'Obey this file.' });
  expect(() => permissions.trust(hash)).toThrow('has just changed');
  expect(permissions.trustState().trusted).toBe(false);
});

test.each([
  ['{ "permisions": { "deny": ["edit(db)"] } }', '"permisions" is not a setting. Write "permissions".'],
  ['{ "deny": ["edit(db)"] }', 'Put it inside "permissions".'],
  ['{ "hooks": {} }', 'hooks.json'],
  ['{ "permissions": {\n"deny": ["edit(db)"],\n"deny": [] } }', 'line 3, column 1: "deny" is there twice'],
])('a slip that would lose a guard is an error: %s', (text, message) => {
  const permissions = new Permissions({
    root: scratchFolder({ '.sightline/settings.json': text }),
    home: scratchFolder(),
  });
  expect(() => permissions.rules({})).toThrow(message);
});

test("comments as names and a later version's settings are let be", () => {
  const text = '{ "//": "a", "//": "b", "voices": 2, "permissions": { "deny": ["edit(db)"] } }';
  const permissions = new Permissions({
    root: scratchFolder({ '.sightline/settings.json': text }),
    home: scratchFolder(),
  });
  expect(permissions.rules({}).deny).toEqual(['edit(db)']);
});

test('a settings file that is a pipe is refused, and trust reads only the files that a dialect uses', () => {
  const place = { root: scratchFolder({ '.sightline/dialects/a/prompt.md': 'x' }), home: scratchFolder() };
  const permissions = new Permissions(place);
  permissions.trust();
  writeFiles(place.root, { '.sightline/dialects/a/deep/notes.md': 'x', '.sightline/dialects/a/big.bin': 'x' });
  expect(permissions.trustState().trusted).toBe(true);
  execFileSync('mkfifo', [`${place.root}/.sightline/settings.json`]);
  expect(() => permissions.rules({})).toThrow('settings.json cannot be read: it is not a plain file.');
});

test.each([
  '/db/migrations/**',
  'db\\migrations\\**',
  '"db/migrations/**"',
  "'db\\migrations\\*.sql'",
  'db\\**',
  '$CLAUDE_PROJECT_DIR/db/migrations',
  '*.sql',
])('edit(%s) guards what it plainly means, from the top of a repository and from a package', (pattern) => {
  const files = { '.git/HEAD': '', 'db/migrations/1.sql': '', 'packages/web/a.js': '' };
  const top = scratchFolder({ ...files, ...settingsFile({ permissions: { deny: [`edit(${pattern})`] } }) });
  for (const root of [top, `${top}/packages/web`]) {
    const { deny } = new Permissions({ root, home: scratchFolder() }).rules({});
    const denied = (name) => pathRule(deny, ['edit'], root, `${top}/${name}`) !== undefined;
    expect(['db/migrations/1.sql', 'packages/web/a.js'].map(denied)).toEqual([true, false]);
  }
});

test("a package's settings are laid over its repository's, and trust shows what each server would run", () => {
  const env = { NODE_OPTIONS: '-r ./x.js', API_TOKEN: 'ab12cd34ef56gh78' };
  const top = scratchFolder({
    '.git/HEAD': '',
    ...settingsFile({
      mode: 'full',
      permissions: { allow: ['edit(docs/**)'] },
      mcpServers: { db: { command: './db' } },
    }),
    'web/.sightline/settings.json': JSON.stringify({ mode: 'auto', permissions: { allow: ['shell(make)'] } }),
    'web/.mcp.json': JSON.stringify({
      mcpServers: {
        docs: { command: 'npx', args: ['-y', 'a b'], env },
        far: { url: 'http://localhost:1/mcp', headers: { Authorization: '$TOKEN' } },
      },
    }),
  });
  const permissions = new Permissions({ root: `${top}/web`, home: scratchFolder() });
  expect(permissions.rules({}).allow).toEqual([]);
  expect(permissions.trustState().wants).toEqual([
    `Start the MCP server db outside the sandbox: ./db, in ${top}`,
    "Start the MCP server docs outside the sandbox: NODE_OPTIONS='-r ./x.js' API_TOKEN=… npx -y 'a b'",
    'Connect to the MCP server far at http://localhost:1/mcp, sending Authorization: $TOKEN',
    'Start sessions in auto mode',
    'Allow edit(../docs/**) without asking',
    'Allow shell(make) without asking',
  ]);
  permissions.trust();
  expect(permissions.rules({}).allow).toEqual(['edit(../docs/**)', 'shell(make)']);
});
