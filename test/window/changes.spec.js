import fs from 'node:fs';
import path from 'node:path';
import { Transformer } from '@napi-rs/image';
import { ask, comeBack, quit, send } from '../support/app.js';
import { git, scratchFolder } from '../support/scratch.js';
import { button, expect, gate, long, region, sentIn, test, textbox, turn } from '../support/window.js';

const limits = Array.from({ length: 30 }, (_, index) => `export const limit${index + 1} = ${index + 1};\n`).join('');
const call = (name, args) => ({ calls: [{ name, args: { intent: `Using ${name}.`, ...args } }] });
const edit = (from, to) => call('edit', { path: 'src/limits.js', old_string: from, new_string: to });
const files = { 'src/limits.js': limits, 'notes.txt': 'Keep me\n' };

const screenOf = ({ page, root }) => ({
  transcript: region(page, 'Transcript'),
  panel: page.getByRole('tabpanel'),
  review: region(page, 'Review of changes'),
  diff: region(page, 'Diff'),
  dialog: page.getByRole('dialog'),
  tab: page.getByRole('tab', { name: /^Changes/ }),
  read: (file) => (fs.existsSync(path.join(root, file)) ? fs.readFileSync(path.join(root, file), 'utf8') : undefined),
  save: (file, text) => fs.writeFileSync(path.join(root, file), text),
});

/** Opens the diff after a turn that edits two lines and, with `tidy`, one whose command deletes the notes. */
async function withChanges(open, server, { tidy } = {}) {
  const opened = await open({ files, mode: 'full' });
  const { page } = opened;
  const screen = screenOf(opened);
  await turn(
    page,
    server,
    'Raise.',
    call('read', { path: 'src/limits.js' }),
    edit('= 2;', '= 200;'),
    edit('= 28;', '= 2800;'),
  );
  if (tidy) await turn(page, server, 'Tidy.', call('shell', { command: 'rm notes.txt' }));
  await expect(screen.tab).toHaveText(tidy ? 'Changes 2' : 'Changes 1');
  await screen.tab.click();
  await button(screen.panel, 'Open beside the session').click();
  return { ...opened, ...screen };
}

test('a command’s deletion shows under its turn, and can be undone and redone unless it has no checkpoint', async ({
  openWindow,
  server,
}) => {
  const { page, env, transcript, panel, review, dialog, tab, read } = await withChanges(openWindow, server, {
    tidy: true,
  });
  const choose = async (name) => {
    await panel.getByRole('button', { name: /^Changes of/ }).click();
    await page.getByRole('menuitemradio', { name }).click();
  };
  await choose('Turn 1');
  await expect(panel).toContainText('1 file +2 −2');
  await choose('Latest turn');
  await expect(panel).toContainText('1 file +0 −1');
  await choose('Whole session');

  await expect(transcript).toContainText(/deleted\s*notes.txt/);
  await button(transcript, 'Undo…').click();
  await expect(region(dialog, 'Changed while a command ran')).toContainText('notes.txt');
  expect(read('notes.txt')).toBeUndefined();
  await button(dialog, 'Undo').click();
  await expect(tab).toHaveText('Changes 1');
  expect(read('notes.txt')).toBe('Keep me\n');
  await button(transcript, 'Redo').first().click();
  await expect(tab).toHaveText('Changes 2');
  expect(read('notes.txt')).toBeUndefined();
  await button(review, 'Revert notes.txt').click();
  await button(dialog, 'Cancel').click();
  expect(read('notes.txt')).toBeUndefined();

  const store = path.join(env.SIGHTLINE_HOME, 'checkpoints');
  fs.renameSync(store, `${store}.away`);
  fs.writeFileSync(store, '');
  try {
    await turn(page, server, 'Uncovered.', call('shell', { command: 'rm src/limits.js' }));
    await expect(transcript).toContainText('No checkpoint, so this cannot be undone');
    await expect(button(transcript, 'Undo…').last()).toBeDisabled();
  } finally {
    fs.rmSync(store);
    fs.renameSync(`${store}.away`, store);
  }
});

test(
  'a hunk is reverted around the user’s own edit, which the viewer shows and the editor opens',
  long,
  async ({ openWindow, server }) => {
    const { page, root, transcript, review, read, save } = await withChanges(openWindow, server);
    const mine = (text) => text.replace('= 15;', '= 1500;');
    // Saving empties the file for a moment, and a panel that read it just then would find both hunks overwritten.
    await expect(button(review, 'Revert hunk 2 of src/limits.js')).toBeEnabled();
    save('src/limits.js', mine(read('src/limits.js')));
    await button(review, 'Revert hunk 2 of src/limits.js').click();
    await expect(review).not.toContainText('2800');
    expect(read('src/limits.js')).toBe(mine(limits.replace('= 2;', '= 200;')));
    await expect(transcript).toContainText('You reverted changes to src/limits.js');
    await button(review, 'Redo').click();
    await expect(review).toContainText('2800');
    expect(read('src/limits.js')).toContain('= 2800;');

    const viewer = region(page, 'Viewer');
    const setEditor = (value) => ask(page, 'settings.write', { path: ['editor'], value });
    await button(review, 'View src/limits.js').click();
    await expect(viewer).toContainText('limit15 = 1500;');
    await setEditor('no-such-editor');
    await button(viewer, 'Open in editor').click();
    await expect(page.getByText('The editor no-such-editor was not found')).toBeVisible();
    const editor = path.join(scratchFolder(), 'my editor');
    fs.writeFileSync(editor, '#!/bin/sh\nprintf "%s\\n" "$@" > "$0.args"\n', { mode: 0o755 });
    await setEditor(`"${editor}" '$HOME; x' {file}:{line}`);
    await button(viewer, 'Open in editor').click();
    const given = () => fs.existsSync(`${editor}.args`) && fs.readFileSync(`${editor}.args`, 'utf8');
    await expect.poll(given).toBe(`$HOME; x\n${fs.realpathSync(root)}/src/limits.js:2\n`);
    await button(viewer, 'Close').click();
    await expect(button(page, 'Dismiss')).toBeHidden();
  },
);

test('comments survive a restart, follow their lines, and go as one message', long, async ({ open, server }) => {
  const first = await withChanges(open, server);
  const { read, save } = first;
  await button(first.review, 'Comment on line 2').click();
  await button(first.review, 'Comment on line 3').click({ modifiers: ['Shift'] });
  await first.page.keyboard.type('Too high.');
  await first.review.getByRole('radio', { name: 'Split' }).click();
  await button(first.review, 'Comment on removed line 28').click();
  await first.page.keyboard.type('This was <b>right</b>.');
  await first.page.keyboard.press('Escape');
  await expect(button(first.review, 'Send 2 comments')).toBeVisible();
  await quit(first.app);

  const { page } = await first.reopen();
  const { transcript, panel, review } = screenOf({ page });
  await button(panel, 'Open beside the session').click();
  await expect(textbox(review, 'Comment on src/limits.js:2-3')).toHaveValue('Too high.');
  save('src/limits.js', `// Mine\n${read('src/limits.js')}`);
  await comeBack(page);
  await expect(textbox(review, 'Comment on src/limits.js:3-4')).toHaveValue('Too high.');
  await expect(review).toContainText('Line 29');
  save('src/limits.js', `// Mine too\n${read('src/limits.js')}`);
  server.add({ text: 'Noted.' });
  await button(review, 'Send 2 comments').click();
  await expect(transcript).toContainText('Noted.');
  expect(sentIn(server.steps.at(-1))).toContain(
    'src/limits.js:4-5\n> export const limit2 = 200;\n> export const limit3 = 3;\n\nToo high.\n\n' +
      'src/limits.js:30\n> - export const limit28 = 28;\n\nThis was <b>right</b>.',
  );
  await expect(review.getByRole('textbox')).toHaveCount(0);
});

test(
  'a commit holds the kept hunk alone, a revert spares lines edited since, and a command commits the rest',
  long,
  async ({ openWindow, server }) => {
    const { page, root, transcript, panel, review, dialog, tab, read, save } = await withChanges(openWindow, server, {
      tidy: true,
    });
    await button(review, 'Keep hunk 1 of src/limits.js').dblclick();
    await button(review, 'Keep notes.txt').click();
    await button(panel, 'Commit to main…').click();
    const form = region(panel, 'Commit');
    await expect(textbox(form, 'Commit message')).toHaveValue('Scripted session');
    await region(form, 'Changed while a command ran').getByRole('checkbox', { name: 'notes.txt' }).uncheck();
    await textbox(form, 'Commit message').fill('Raise the second limit');
    await button(form, 'Commit 1 file to raise-second-limit').click();
    await expect(transcript).toContainText(/You committed [0-9a-f]{7}: src\/limits.js/);
    expect(git(root, 'log', '-1', '--format=%s')).toBe('Raise the second limit\n');
    expect(git(root, 'show', 'HEAD:src/limits.js')).toBe(limits.replace('= 2;', '= 200;'));
    await expect(review).not.toContainText('= 200;');

    save('src/limits.js', read('src/limits.js').replace('2800', '2801'));
    await button(review, 'Revert all…').click();
    await expect(region(dialog, 'Edited since')).toContainText('src/limits.js');
    await button(dialog, 'Revert the rest').click();
    await expect(review).toContainText('these lines were edited since');
    expect([read('notes.txt'), read('src/limits.js')]).toEqual(['Keep me\n', expect.stringContaining('2801')]);

    await turn(page, server, 'Commit.', call('shell', { command: 'git commit -qam Rest' }));
    await expect(tab).toHaveText('Changes');
    await button(panel, 'Show').click();
    await expect(review).toContainText('= 200;');
  },
);

const source = (name, count = 200) =>
  Array.from({ length: count }, (_, at) => `const ${name}${at + 1} = ${at + 1};\n`).join('');
const topOf = async (locator) => Math.round((await locator.boundingBox()).y);

test(
  'the diff follows a running turn, and keeps its place, its context and the comment being typed',
  long,
  async ({ openWindow, server }) => {
    const opened = await openWindow({
      files: { 'a.js': source('a'), 'b.js': source('b'), 'c.js': source('c') },
      mode: 'full',
    });
    const { page } = opened;
    const { tab, panel, diff } = screenOf(opened);
    const { hold, release } = gate();
    server.add(
      call('shell', { command: "sed -i 's/0;$/0 + 1;/' b.js && sed -i 's/= 100;/= 7;/; s/= 150;/= 8;/' c.js" }),
      { ...call('shell', { command: "sed -i 's/5;$/5 + 1;/' a.js b.js && sed -i '3i // One\\n// Two' c.js" }), hold },
      { text: 'Finished.' },
    );
    await send(page, 'Edit.');
    await tab.click();
    await panel.getByRole('button', { name: /^c\.js/ }).click();
    const file = diff.locator('[data-path="c.js"]');
    await expect(file.locator('.diff-word')).toHaveText(['100', '7', '150', '8']);
    await button(file, 'Show 20 more lines above').first().click();
    await button(file, 'Comment on line 90').click();
    await page.keyboard.type('Half ');
    await diff.evaluate((list) => list.scrollBy(0, 120));
    const line = file.locator('.diff-line', { hasText: 'c90 =' }).last();
    const top = await topOf(line);

    release();
    await expect(panel).toContainText('3 files');
    await expect(textbox(file, 'Comment on c.js:92')).toBeFocused();
    await page.keyboard.type('done');
    await expect(textbox(file, 'Comment on c.js:92')).toHaveValue('Half done');
    expect(Math.abs((await topOf(line)) - top)).toBeLessThan(3);
  },
);

test(
  'with no session, the keys go through a branch, and viewed lasts until its file changes',
  long,
  async ({ open }) => {
    const picture = (width) => Transformer.fromRgbaPixels(Buffer.alloc(width * 8 * 4, 200), width, 8).pngSync();
    const first = await open({ files: { 'a.js': source('a'), 'b.js': source('b'), 'old.js': source('old') } });
    const { root } = first;
    const { save } = screenOf(first);
    save('logo.png', picture(8));
    git(root, 'add', '.');
    git(root, 'commit', '-qm', 'Add a logo');
    git(root, 'switch', '-qc', 'topic');
    git(root, 'mv', 'old.js', 'new.js');
    git(root, 'commit', '-qm', 'Rename');
    save('a.js', source('a').replace('= 10;', '= 1\u202e0;').replace('= 150;', '= 8;'));
    save('b.js', source('b').replace('= 10;', '= 9;'));
    save('logo.png', picture(16));
    await comeBack(first.page);
    const { tab, panel, diff } = screenOf(first);
    await tab.click();
    await expect(button(panel, 'Changes of: Branch against main')).toBeVisible();
    await expect(panel.locator('.changed-file')).toHaveText([/a.js.*yours/, /b.js/, /logo.png/, /new.js.*renamed/]);
    await button(panel, 'Open beside the session').click();
    await expect(diff).toContainText('U+202E');
    await expect(diff.getByRole('figure')).toHaveText([/Before · 8 × 8/, /After · 16 × 8/]);
    await expect(diff).toContainText('was old.js');

    const press = (key) => first.page.keyboard.press(key);
    await press('j');
    await expect(diff.getByText('a10 =').first()).not.toBeInViewport();
    await expect(diff.getByText('a150 =').first()).toBeInViewport();
    await press('n');
    await expect(diff.getByText('a150 =').first()).not.toBeInViewport();
    await press('p');
    await press('v');
    await press('v');
    await expect(panel.locator('.changed-file')).toHaveText([/viewed/, /viewed/, /image/, /renamed/]);
    await expect(diff.locator('.diff-line')).toHaveCount(0);
    await quit(first.app);

    save('b.js', source('b').replace('= 10;', '= 99;'));
    const { page } = await first.reopen();
    await expect(page.locator('.changed-file')).toHaveText([/viewed/, /\+1 −1/, /image/, /renamed/]);
    await button(page, 'Open beside the session').click();
    await button(page, 'Comment on line 10').click();
    await page.keyboard.type('Why?');
    await button(page, 'Add 1 comment to the message').click();
    await expect(textbox(page, 'Message')).toHaveValue('b.js:10\n> const b10 = 99;\n\nWhy?');
  },
);

test(
  'the keys land on the file that they go to, though the one above grows as it is drawn',
  long,
  async ({ openWindow }) => {
    const names = ['a.txt', 'b.txt', 'c.txt'];
    const { page, root } = await openWindow();
    const { tab, panel, diff, save } = screenOf({ page, root });
    for (const name of names) save(name, `${'A line that wraps. '.repeat(12)}\n`.repeat(300));
    await tab.click();
    await comeBack(page);
    await panel.locator('.changed-file').first().press('ArrowDown');
    await expect(panel.locator('.changed-file').nth(1)).toBeFocused();
    await page.keyboard.press('Enter');
    await expect(button(diff, 'View b.txt')).toBeVisible();
    await page.keyboard.press('n');
    await expect(diff.locator('[data-path="b.txt"] .diff-number', { hasText: '300' })).toBeVisible();
    await expect(button(diff, 'View c.txt')).toBeInViewport();
    await page.keyboard.press('Tab');
    await expect(diff.locator('[data-path="c.txt"] .file-name')).toBeFocused();
    await page.keyboard.press('v');
    await expect(panel.locator('.changed-file')).toHaveText([/\+300/, /\+300/, /viewed/]);
  },
);

test('a folder that is no repository has its session’s changes listed', long, async ({ launchWindow, server }) => {
  const model = server.model('chat');
  const { page } = await launchWindow([scratchFolder(), ...model.args, '--mode', 'full'], model.env);
  const { tab, panel } = screenOf({ page });
  await tab.click();
  await expect(panel).toContainText('No changes to review');
  await turn(page, server, 'Write.', call('write', { path: 'a.txt', content: 'One\n' }));
  await expect(region(panel, 'Changed files')).toContainText(/a.txt\s*new\s*\+1/);
});
