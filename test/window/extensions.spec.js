import fs from 'node:fs';
import { send } from '../support/app.js';
import { button, expect, long, region, sentIn, test, textbox } from '../support/window.js';

const hook = (command, matcher) => [{ matcher, hooks: [{ type: 'command', command }] }];
const item = (scope, name) => scope.getByRole('listitem', { name, exact: true });

async function openExtensions(page) {
  await button(page, 'Settings').click();
  await page.getByRole('tab', { name: 'Extensions' }).click();
  return page.getByRole('dialog');
}

const claudeFiles = {
  'CLAUDE.md': 'Use pnpm. See @docs/style.md',
  'docs/style.md': 'Indent with tabs.',
  '.claude/skills/release/SKILL.md': '---\ndescription: Cuts a release\n---\nBump the version first.',
  '.claude/commands/fix.md':
    '---\ndescription: Fix an issue\nargument-hint: [number]\n---\nFix issue $0 on !`git branch --show-current`.',
  '.claude/commands/broken.md': '---\ndescription: Fine\nuser-invocable: [\n---\n',
  '.claude/agents/tester.md': '---\nname: tester\ndescription: Writes tests\ntools: Read, Write\n---\nTest it.',
  '.claude/hooks/guard.sh': '! grep -q "npm install" || { echo "Use pnpm here." >&2; exit 2; }',
  '.claude/settings.json': JSON.stringify({
    hooks: { PreToolUse: hook('bash "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh', 'Bash') },
    permissions: { allow: ['Edit(/notes/**)'], deny: ['Bash(git push:*)'] },
  }),
};

test('a project set up only for Claude Code works once it is trusted, and each part is listed', async ({
  openWindow,
  server,
}) => {
  server.add(
    { calls: [{ name: 'skill', args: { name: 'release' } }] },
    { text: 'Installing first.', calls: [{ name: 'shell', args: { command: 'npm install' } }] },
    { calls: [{ name: 'write', args: { path: 'notes/12.md', content: 'Fixed\n' } }] },
    { text: 'It is fixed.' },
  );
  const { page, root } = await openWindow({ files: claudeFiles });
  const settings = await openExtensions(page);
  await expect(item(settings, 'PreToolUse on Bash')).toContainText('Waiting for trust');
  await expect(item(settings, '/broken')).toContainText('.claude/commands/broken.md, line');
  await expect(item(settings, 'release')).toContainText(/On · \d+ tokens · \d+ when used/);
  await button(region(settings, 'Project trust'), 'Trust this project').click();
  await expect(item(settings, 'PreToolUse on Bash')).not.toContainText('Waiting for trust');
  await settings.getByRole('switch', { name: 'Use tester' }).click();
  await expect(item(settings, 'tester')).toContainText('Off');
  await button(settings, 'Close Settings').click();

  await textbox(page, 'Message').pressSequentially('/f');
  await page.getByRole('option', { name: /\/fix \[number\]/ }).click();
  await page.keyboard.type('12');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('article', { name: 'Answer' })).toContainText('It is fixed.');
  await expect(page.getByRole('article', { name: 'You' })).toHaveText('/fix 12');
  await expect(page.getByRole('button', { name: /PreToolUse hook.*blocked/ })).toBeVisible();
  await expect(page.getByText('Use pnpm here.', { exact: true })).toBeVisible();
  const sent = sentIn(server.steps.at(-1));
  expect(sent).toMatch(
    /Use pnpm\.[\s\S]*Indent with tabs\.[\s\S]*Fix issue 12 on main\.[\s\S]*Bump the version first\./,
  );
  expect(sent).not.toContain('Writes tests');
  expect(fs.readFileSync(`${root}/notes/12.md`, 'utf8')).toBe('Fixed\n');
});

test('a project set up only for Codex works', long, async ({ openWindow, server }) => {
  const files = {
    'AGENTS.md': 'Replaced rule.',
    'AGENTS.override.md': 'Run cargo fmt.',
    '.agents/skills/audit/SKILL.md': '---\nname: audit\ndescription: Audits crates\n---\nList every unsafe block.',
    '.codex/agents/scout.toml': 'name = "scout"\ndescription = "Maps the code"\ndeveloper_instructions = "Only look."',
    '.codex/hooks.json': JSON.stringify({ hooks: { SessionStart: hook('echo "Sprint 4"', 'startup|resume') } }),
  };
  server.add(
    { calls: [{ name: 'agent', args: { prompt: 'Find unsafe code', kind: 'scout' } }] },
    { text: 'There is none.' },
    { text: 'All safe.' },
  );
  const { page } = await openWindow({ files, wire: 'responses' });
  await button(page, 'Trust this project').click();
  await expect(region(page, 'Project trust')).toBeHidden();
  await send(page, '$audit the parser');
  await expect(page.getByRole('article', { name: 'Answer' })).toContainText('All safe.');
  await expect(page.getByRole('button', { name: /SessionStart hook.*added context/ })).toBeVisible();
  expect(sentIn(server.steps[0])).toMatch(
    /Run cargo fmt\.[\s\S]*Sprint 4[\s\S]*List every unsafe block\.\s+Arguments: the parser/,
  );
  expect(sentIn(server.steps[0])).not.toContain('Replaced rule.');
  expect(sentIn(server.steps[1])).toContain('Only look.');
  await expect(item(await openExtensions(page), 'scout')).toContainText('Project · Codex · .codex/agents/scout.toml');
});
