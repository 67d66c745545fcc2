import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fillArguments } from '../../src/extensions/templates/template-arguments.ts';
import { call } from '../support/engine.js';
import { writeFiles } from '../support/scratch.js';
import { delegate, team } from '../support/team.js';
import { done, setUp } from './rig.js';

const fill = (owner, body, typed) =>
  fillArguments({ kind: 'command', owner, body, path: '/c/x.md', argumentNames: ['issue'] }, typed, { root: '/p' })
    .pieces;

test.each([
  ['Claude Code', '$0|$1|$ARGUMENTS[2]|$issue|$5', 'a "b c" d', 'a|b c|d|a|'],
  ['Claude Code', '$ARGUMENTS costs $100 in $HOME', `it's "$&" $0`, `it's "$&" $0 costs $100 in $HOME`],
  ['Codex', '$1|$FILE|$$1|$OTHER', 'a FILE="b c.ts"', 'a|b c.ts|$1|$OTHER'],
  ['pi', `$1|$@|\${@:2}|\${@:2:1}`, 'a b c', 'a|a b c|b c|b'],
])('arguments are filled as %s fills them: %s', (owner, body, typed, expected) => {
  expect(fill(owner, body, typed)).toEqual([{ text: expected, shell: false }]);
});

test('an argument stays text in an inline command, however the placeholder is quoted', () => {
  const word = fc.string({ unit: fc.constantFrom(...'a$`\\;()!*&|#~\'"'), maxLength: 8 }).map((text) => `x${text}x`);
  const property = fc.property(word, (typed) => {
    const [, { text }] = fill('Claude Code', `!\`printf '%s\\n' $0 "$0" '$0'\``, typed);
    expect(execFileSync('bash', ['-c', text], { encoding: 'utf8' })).toBe(`${typed}\n`.repeat(3));
  });
  fc.assert(property, { numRuns: 40 });
  expect(fill('Claude Code', '$ARGUMENTS', '!`date`')).toEqual([{ text: '!`date`', shell: false }]);
});

test('the skill tool is offered only with a skill, whose body is sent only on use', async () => {
  const session = await setUp([done, call('skill', { name: 'pdf' }), call('skill', { name: 'deploy' }), done], {
    user: { '.agents/skills/pdf/SKILL.md': '---\ndescription: Older\ndisable-model-invocation: true\n---\nOLD body' },
  });
  await session.turn('One');
  expect(session.offered()).not.toContain('skill');
  writeFiles(session.root, {
    '.claude/skills/pdf/SKILL.md': `---\ndescription: Fills forms\n---\nRun \${CLAUDE_SKILL_DIR}/fill.py`,
    '.agents/skills/deploy/SKILL.md': '---\nname: deploy\ndescription: Ships it\n---\nDEPLOY body',
    '.agents/skills/deploy/agents/openai.yaml': 'policy:\n  allow_implicit_invocation: false\n',
  });
  await session.turn('Two');
  expect(session.sent(1)).toContain('pdf: Fills forms');
  expect(session.sent(1)).not.toMatch(/fill\.py|Ships it|Older/);
  expect(session.lastSent('tool')).toEqual([
    expect.stringContaining(`Run ${session.root}/.claude/skills/pdf/fill.py`),
    'There is no skill "deploy". Choose one of: pdf.',
  ]);
  expect(await session.call('extensions.commands')).toMatchObject([{ name: 'deploy' }, { name: 'pdf' }]);
});

test("the model gets a command's expansion, while the transcript and the pins keep to what was typed", async () => {
  const files = {
    '.claude/commands/git/fix.md': 'Fix issue $0 as @notes.txt says. Never push.',
    '.claude/commands/plain.md': 'Take no placeholders.',
    'notes.txt': 'Mind the gap',
  };
  const session = await setUp(() => done, { files });
  await session.turn('/git:fix 12');
  expect(session.sent()).toMatch(/Mind the gap[\s\S]*Fix issue 12 as @notes\.txt says\. Never push\.$/);
  expect(session.of('user.message')[0].text).toBe('/git:fix 12');
  expect((await session.call('summary.read')).pins).toEqual([]);
  await session.turn('/plain but quickly');
  expect(session.lastSent('user').at(-1)).toBe('Take no placeholders.\n\nArguments: but quickly');
  await session.turn('/etc/hosts is wrong');
  expect(session.lastSent('user').at(-1)).toBe('/etc/hosts is wrong');
});

test("a project's inline commands wait for trust, pass the policy, and need new trust when they change", async () => {
  const files = {
    '.claude/commands/state.md': 'A: !`echo $0` B: !`touch made.txt` C: !`cat .env`',
    '.env': 'TOKEN=abcdefghijklmnop1234',
  };
  const settings = { permissions: { deny: ['shell(touch *)'] } };
  const session = await setUp([done], { files, settings });
  expect((await session.turn('/state hi')).problem.message).toMatch(/^\/state waits for trust/);
  expect(session.of('input.removed')).toMatchObject([{ returned: true }]);
  await session.call('project.trust', { trusted: true });
  await session.turn('/state hi');
  expect(session.sent()).toMatch(/A: hi B: .*shell\(touch \*\)/s);
  expect(session.sent()).not.toContain('abcdefghijklmnop1234');
  expect(fs.existsSync(session.file('made.txt'))).toBe(false);
  expect(session.notices()).toContain('/state runs: echo hi');
  writeFiles(session.root, { '.claude/commands/state.md': '!`echo other`' });
  expect((await session.call('extensions.list')).trust).toMatchObject({ trusted: false, changed: true });
});

test('files as people save them load, and a broken one is named with its line while the rest work', async () => {
  const files = {
    '.claude/commands/a.md':
      '\ufeff---\r\ndescription: Use when: it "fails"\r\nargument-hint: [pr] [priority]\r\nmodel:\r\n---\r\nBody\r\n',
    '.claude/commands/b.md': '---\nargument-hint:\u00a0[message]\nunknown: {a: 1}\n---\n# Commit it\n',
    '.claude/commands/c.md': '---\ndescription: Fine\nuser-invocable: perhaps\n---\nBody',
    '.claude/commands/d.md': '---\ndescription: Fine\nBody',
    '.claude/skills/e/SKILL.md': '---\nname: e\ndescription: >\n  Folded: over\n  lines\n---\nBody',
    '.codex/agents/f.toml': 'name = "f"\ndescription = unquoted\n',
    '.claude/settings.json': '{\n  // Mine\n  "hooks": { "Stop": [ { "hooks": [] }, ] },\n}',
  };
  const session = await setUp([done], { files });
  expect(await session.call('extensions.commands')).toEqual([
    { name: 'a', description: 'Use when: it "fails"', usage: '[pr] [priority]' },
    { name: 'b', description: 'Commit it', usage: '[message]' },
    { name: 'e', description: 'Folded: over lines' },
  ]);
  expect(await session.turn('Go')).toMatchObject({ outcome: 'completed' });
  expect(session.notices()).toEqual([
    '.claude/commands/c.md, line 3: "user-invocable" must be true or false.',
    '.claude/commands/d.md, line 1: the front matter has no closing ---.',
    expect.stringMatching(/^\.codex\/agents\/f\.toml, line 2: /),
  ]);
});

test("a sub-agent file's tool limits hold for its own sub-agents too, and its model alias is mapped", async () => {
  const write = call('write', { path: 'a.txt', content: 'x' });
  const script = team({
    Start: [delegate('Job A', { kind: 'Code-Reviewer' }), done],
    'Job A': [write, delegate('Job B'), done],
    'Job B': [call('shell', { command: 'touch b.txt' }), done],
  });
  const head =
    'name: code-reviewer\ndescription: Reviews\ntools: Read, Grep, Task, Bash\ndisallowedTools: Bash\nmodel: haiku';
  const files = { '.claude/agents/reviewer.md': `---\n${head}\n---\nBe strict.` };
  const session = await setUp(script, { files, wire: 'messages' });
  await session.turn('Start');
  const children = session.server.steps.slice(1, -1);
  for (const { body } of children) expect(body.model).toMatch(/^claude-haiku-/);
  expect(children[0].body.tools.map(({ name }) => name)).toEqual(['read', 'grep', 'search', 'agent']);
  expect(children[2].body.tools.map(({ name }) => name)).toEqual(['read', 'grep', 'search']);
  expect(fs.readdirSync(session.root)).toEqual(['.claude']);
});

test("a Codex agent file is read-only when its sandbox is, and stays on the parent's model when its own is unknown", async () => {
  const script = team({
    Start: [delegate('Job A', { kind: 'scout' }), done],
    'Job A': [call('write', { path: 'a.txt', content: 'x' }), done],
  });
  const text =
    'name = "scout"\ndescription = "Looks"\nmodel = "gpt-5.3-codex"\nsandbox_mode = "read-only"\ndeveloper_instructions = """\nLook only.\n"""';
  const session = await setUp(script, { files: { '.codex/agents/scout.toml': text } });
  await session.turn('Start');
  expect(session.sent(1)).toContain('Look only.');
  expect(session.server.steps[1].body.model).toBe(session.server.steps[0].body.model);
  expect(fs.existsSync(session.file('a.txt'))).toBe(false);
});
