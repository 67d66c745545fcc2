import fs from 'node:fs';
import path from 'node:path';
import { violationsIn } from '../support/accessibility.js';
import { ask, comeBack, menu, quit, resize, send } from '../support/app.js';
import { overflowing, pair, test as phoneTest, tapSend } from '../support/phone.js';
import { scratchRepository } from '../support/scratch.js';
import { agree, button, expect, gate, long, region, sentIn, test, textbox, turn } from '../support/window.js';

const files = { 'js/helpers.js': 'export const delay = 1;\n' };
const calling = (name, args) => ({ calls: [{ name, args: { intent: 'Going on.', ...args } }] });
const edit = calling('edit', { path: 'js/helpers.js', old_string: '= 1', new_string: '= 2' });
const remember = (text) => calling('remember', { text });
const reason = 'Never edit js/helpers.js, because it is generated.';
const fact = 'The tests run with make check.';
const cardOf = (scope, text) => scope.getByRole('article', { name: `Memory: ${text}` });

async function expectAccessible(page) {
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    expect(await violationsIn(page, colorScheme)).toEqual([]);
  }
}

test('a reason for a rejection is, once kept, in the first request after a restart', long, async ({ open, server }) => {
  const { app, page, reopen } = await open({ files });
  const card = cardOf(region(page, 'Transcript'), reason);
  server.add(edit, { text: 'I left it.' });
  await send(page, 'Raise the delay');
  await textbox(page, 'Reason').fill(reason);
  await button(page, 'Reject with reason').click();
  await expect(region(page, 'Transcript')).toContainText('I left it.');
  await expect(card).toContainText('Remember this?');
  await button(card, 'Keep').click();
  await expect(card).toContainText('Kept for this project');
  await quit(app);

  const { app: again, page: tomorrow } = await reopen();
  await expect(cardOf(region(tomorrow, 'Transcript'), reason)).toContainText('Kept for this project');
  await menu(again, tomorrow, 'new-session');
  await expect(region(tomorrow, 'Across sessions')).toContainText('Kept: 1 for this project.');
  const first = sentIn(await turn(tomorrow, server, 'Hello'));
  expect(first).toContain(reason);
  expect(first).not.toContain('Raise the delay');

  await button(tomorrow, 'Open memory').click();
  await button(cardOf(region(tomorrow, 'Memory'), reason), 'Raise the delay').click();
  await expect(tomorrow.locator('[data-revealed]')).toContainText(reason);
});

test('a card leaves the keys and the turn alone, and follows its memory', long, async ({ openWindow, server }) => {
  const { app, page } = await openWindow({ files });
  const transcript = region(page, 'Transcript');
  const card = transcript.getByRole('article', { name: /^Memory:/ });
  const typing = gate();
  server.add({ ...remember(fact), hold: typing.hold }, edit, { text: 'Raised.' });
  await send(page, 'Raise the delay');
  await textbox(page, 'Message').fill('And then');
  typing.release();
  await expect(region(page, 'Approval')).toBeVisible();
  for (const level of ['narration', 'everything', 'actions']) {
    await menu(app, page, `detail-${level}`);
    await expect(button(card, 'Keep')).toBeVisible();
  }
  await expect(textbox(page, 'Message')).toBeFocused();
  await expectAccessible(page);
  await button(page, 'Allow').click();
  await expect(transcript).toContainText('Raised.');
  await expect(card).toContainText('Remember this?');

  await button(card, 'Drop').click();
  await expect(card).toContainText('Not in memory');
  await button(card, 'Bring it back').click();
  await card.getByRole('radio', { name: 'Me, everywhere' }).click();
  await button(card, 'Edit').click();
  const box = textbox(card, 'Text of the memory');
  await expect(box).toBeFocused();
  await box.fill('テストは make check');
  await box.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  await page.reload();
  await expect(box).toHaveValue('テストは make check');
  await expect(box).not.toBeFocused();
  await box.press('Enter');
  await expect(card).toContainText('Kept for all your projects');

  const [{ id }] = (await ask(page, 'memory.list', {})).result.memories;
  await ask(page, 'memory.edit', { id, text: 'Changed elsewhere.' });
  await expect(card).toContainText('Changed elsewhere.');
  await ask(page, 'memory.drop', { id });
  await expect(card).toContainText('Not in memory');
});

test('full mode says what it kept, and a sub-agent’s shows in its parent', long, async ({ openWindow, server }) => {
  const { app, page } = await openWindow({ files, mode: 'full' });
  const card = cardOf(region(page, 'Transcript'), fact);
  await turn(page, server, 'Look around', remember(fact));
  await expect(card).toContainText('Kept for this project by Full mode');
  await expect(button(page, 'Memory 1 new')).toBeVisible();
  await button(card, 'Undo').click();
  await expect(card).toContainText('Not in memory');
  await expect(button(page, 'Memory 1 new')).toBeHidden();

  await menu(app, page, 'new-session');
  server.add(calling('agent', { prompt: 'Raise the delay' }), edit, { text: 'Left.' }, { text: 'All done.' });
  await page.getByRole('button', { name: /^Mode:/ }).click();
  await page.getByRole('menuitemradio', { name: /^Ask/ }).click();
  await send(page, 'Delegate it');
  await textbox(page, 'Reason').fill(reason);
  await button(page, 'Reject with reason').click();
  await expect(region(page, 'Transcript')).toContainText('All done.');
  expect(sentIn(server.steps.at(-1))).not.toContain(fact);
  await expect(cardOf(region(page, 'Transcript'), reason)).toContainText('Remember this?');
});

test('the list adds, edits, enforces, records and deletes, with no session', long, async ({ openWindow, server }) => {
  const { app, page, root } = await openWindow({ files, mode: 'auto' });
  const pane = region(page, 'Memory');
  const card = region(pane, 'This project').getByRole('article');
  await resize(app, page, 900, 600);
  await send(page, `/memory ${fact}`);
  await textbox(pane, 'New memory').press('Enter');
  await expect(card).toContainText('Written by you');
  const [{ file, id }] = (await ask(page, 'memory.list', {})).result.memories;
  await expect(region(pane, 'Files')).toContainText(path.dirname(file));

  await button(card, 'Edit').click();
  await textbox(card, 'Text of the memory').fill(reason);
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('make check', 'make test'));
  await comeBack(page);
  await expect(card).toContainText('now says: “The tests run with make test.”');
  await expectAccessible(page);
  await button(card, 'Replace it with mine').click();
  await expect(card).toContainText('Not enforced. Suggested: edit(js/helpers.js)');
  await button(card, 'Enforce').click();
  await expect(card).toContainText('Enforced: refuses edit(js/helpers.js)');

  await button(card, 'Delete').click();
  await expect(card).toContainText('Not in memory');
  expect(fs.existsSync(file)).toBe(false);
  await button(card, 'Bring it back').click();
  await expect(card).toContainText('Enforced: refuses edit(js/helpers.js)');
  await turn(page, server, 'Raise the delay', edit);
  await expect(region(page, 'Transcript')).toContainText('denied by edit(js/helpers.js)');

  await menu(app, page, 'settings');
  await page.getByRole('tab', { name: 'Permissions' }).click();
  await expect(page.getByRole('listitem').filter({ hasText: 'Enforced in Memory' })).toContainText('js/helpers.js');
  await button(page, 'Close Settings').click();

  await menu(app, page, 'memory');
  await button(card, 'Lift').click();
  await agree(page, 'Lift', 'still told');
  await button(card, 'Write to AGENTS.md').click();
  await expect(card).toContainText('An instruction file says this');
  expect(fs.readFileSync(path.join(root, 'AGENTS.md'), 'utf8')).toContain(reason);
  await expectAccessible(page);

  await button(card, 'Edit').click();
  await textbox(card, 'Text of the memory').fill('Typed while it went.');
  await ask(page, 'memory.drop', { id });
  await button(pane, 'Add it again').click();
  await expect(cardOf(pane, 'Typed while it went.')).toBeVisible();

  await menu(app, page, 'settings');
  await page.getByRole('tab', { name: 'Context' }).click();
  await page.getByRole('switch', { name: 'Memory' }).click();
  await button(page, 'Close Settings').click();
  await expect(pane).toContainText('Memory is switched off');
});

test('another project’s window leads to the source, or says that it is gone', long, async ({ open, server }) => {
  const { app, page } = await open({ files: { '.claude/commands/memory.md': 'Say what you know.' } });
  server.add(remember(fact), { text: 'Noted.' });
  await send(page, '/memory');
  await page.getByRole('radio', { name: 'Me, everywhere' }).click();
  // The user's own command of that name has run.
  expect(sentIn(server.steps[0])).toContain('Say what you know.');
  await button(cardOf(page, fact), 'Keep').click();
  await expect(region(page, 'Transcript')).toContainText('Kept for all your projects');
  await menu(app, page, 'new-session');

  const opened = app.waitForEvent('window');
  await ask(page, 'window.openProject', { root: scratchRepository(files, 'second') });
  const second = await opened;
  await button(second, 'Open memory').click();
  await button(cardOf(second, fact), 'Write to AGENTS.md').click();
  await agree(second, 'Write', 'your own memory');
  await expect(cardOf(second, fact)).toContainText('An instruction file says this');
  await button(cardOf(second, fact), '/memory').click();
  await expect(page.locator('[data-revealed]')).toContainText(fact);
  const [{ source }] = (await ask(page, 'memory.list', {})).result.memories;
  await ask(page, 'session.delete', { sessionId: source.sessionId });
  await comeBack(second);
  await expect(cardOf(second, fact)).toContainText('in a session that is gone');
});

phoneTest(
  'a phone sees what a run proposed, and answers within its grants',
  long,
  async ({ serve, browse, server }) => {
    const { link, model, start } = await serve({ files });
    const page = await browse(link);
    await pair(page);
    server.add(remember(reason), { text: 'Noted.' }, remember(fact), { text: 'Noted too.' });
    await tapSend(page, 'Look around');
    await expect(region(page, 'Transcript')).toContainText('Noted.');
    expect(await overflowing(page)).toEqual([]);
    await button(cardOf(page, reason), 'Keep').tap();
    expect(await start('run', ...model.args, 'Look again').done).toBe(0);

    await button(page, 'Sessions').tap();
    await button(page, 'Memory 1 new').tap();
    const sheet = page.getByRole('dialog', { name: 'Memory' });
    await expect(cardOf(sheet, reason)).toContainText('Suggested');
    await expect(button(sheet, 'Write to AGENTS.md')).toHaveCount(0);
    await expect(button(sheet, 'Open its file')).toHaveCount(0);
    await expect(sheet.getByRole('radio')).toHaveCount(0);
    await expect(button(region(sheet, 'You, in every project'), 'Add a memory')).toHaveCount(0);
    expect(await overflowing(page)).toEqual([]);
    await expectAccessible(page);
    await button(cardOf(sheet, fact), 'Look again').tap();
    await expect(page.getByRole('dialog')).toHaveCount(0);
    await expect(region(page, 'Transcript')).toContainText('Noted too.');
  },
);
