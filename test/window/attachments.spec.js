import path from 'node:path';
import { ask, send } from '../support/app.js';
import { button, expect, gate, long, region, sentIn, test, textbox } from '../support/window.js';

const pixel = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

const paste = (box, name, base64) =>
  box.evaluate(
    (element, { name, base64 }) => {
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([Uint8Array.fromBase64(base64)], name));
      element.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
    },
    { name, base64 },
  );

test('a mentioned file and a pasted image outlast a reload and reach the model', async ({ openWindow, server }) => {
  const { page } = await openWindow({
    files: { 'docs/retry policy.md': 'Five attempts.\n', 'src/send.ts': '' },
    wire: 'messages',
  });
  const box = textbox(page, 'Message');
  await box.fill('Retry failed webhooks as in ');
  await box.pressSequentially('@retpol');
  await expect(page.getByRole('option')).toHaveText([/retry policy\.md/]);
  await box.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  await expect(box).toHaveValue(/@retpol$/);
  await box.press('Enter');
  await expect(box).toHaveValue(/as in @"docs\/retry policy\.md" $/);
  await paste(box, 'core.bin', 'AAEC');
  await expect(page.getByRole('alert')).toContainText('core.bin was not attached');
  await paste(box, 'shot.png', pixel);
  await expect(button(page, 'Remove shot.png')).toBeVisible();
  await page.reload();
  await expect(button(page, 'Remove shot.png')).toBeVisible();
  server.add({ text: 'Seen.' });
  await box.press('Enter');
  await expect(region(page, 'Transcript')).toContainText('Seen.');
  const [request] = server.steps;
  expect(sentIn(request)).toContain('Five attempts.');
  expect(JSON.stringify(request.body)).toContain('"media_type":"image/png"');
  await expect(button(page, 'Remove shot.png')).toBeHidden();
  await expect(page.getByRole('list', { name: 'Attachments' })).toContainText('docs/retry policy.md');
});

test('a queued message comes back with its file, and a file that is sent is listed', async ({ openWindow, server }) => {
  const { page, root } = await openWindow({ files: { 'src/send.ts': 'send();\n' } });
  const box = textbox(page, 'Message');
  const transcript = region(page, 'Transcript');
  server.add({ text: 'Never finished.', hold: gate().hold });
  await send(page, 'Take your time.');
  await expect.poll(() => server.steps.length).toBe(1);
  await page.locator('input[type=file]').setInputFiles(path.join(root, 'src/send.ts'));
  await expect(button(page, 'Remove send.ts')).toBeVisible();
  await send(page, 'Then read this.');
  await expect(button(page, 'Remove send.ts')).toBeHidden();
  await box.press('Escape');
  await expect(box).toHaveValue('Then read this.');
  await expect(button(page, 'Remove send.ts')).toBeVisible();

  const [{ id: sessionId }] = (await ask(page, 'sessions.list', { limit: 1 })).result;
  const { result: file } = await ask(page, 'attachment.add', { name: 'notes.txt', base64: btoa('hello') });
  server.add({ text: 'Read.' });
  await ask(page, 'session.send', { sessionId, text: 'See this.', attachments: [file], delivery: 'queue' });
  await expect(transcript.getByRole('list', { name: 'Attachments' })).toHaveText('notes.txt');
  await expect(transcript).toContainText('Read.');
});

test('an image goes without words', long, async ({ openWindow, server }) => {
  const { page } = await openWindow({ wire: 'messages' });
  const box = textbox(page, 'Message');
  const transcript = region(page, 'Transcript');
  server.add({ text: 'A red dot.' });
  const image = { name: 'shot.png', mimeType: 'image/png', buffer: Buffer.from(pixel, 'base64') };
  await page.locator('input[type=file]').setInputFiles(image);
  await expect(button(page, 'Send')).toBeEnabled();
  await box.press('Enter');
  await expect(transcript).toContainText('A red dot.');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('shot.png');
  expect(JSON.stringify(server.steps[0].body)).toContain('"media_type":"image/png"');
  expect(sentIn(server.steps[0])).toContain('no words');
});
