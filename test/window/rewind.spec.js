import fs from 'node:fs';
import path from 'node:path';
import { send } from '../support/app.js';
import { writeFiles } from '../support/scratch.js';
import { button, expect, gate, long, region, sentIn, test, textbox, turn } from '../support/window.js';

const call = (name, args) => ({ calls: [{ name, args: { intent: `Using ${name}.`, ...args } }] });
const write = (file, content) => call('write', { path: file, content });

/** A session of two turns, each of which has written a file. */
async function afterTwoTurns(openWindow, server) {
  const { page, root } = await openWindow({ mode: 'full' });
  await turn(page, server, 'First.', write('one.txt', '1\n'));
  await turn(page, server, 'Second.', write('two.txt', '2\n'));
  const transcript = region(page, 'Transcript');
  const message = (text) => transcript.getByRole('article', { name: 'You' }).filter({ hasText: text });
  return {
    page,
    root,
    transcript,
    message,
    box: textbox(page, 'Message'),
    dialog: page.getByRole('dialog'),
    read: (file) => (fs.existsSync(path.join(root, file)) ? fs.readFileSync(path.join(root, file), 'utf8') : undefined),
    async act(text, name) {
      await message(text).hover();
      await button(message(text), name).click();
    },
  };
}

test('a rewind takes back the conversation and the agent’s files, or the files only, and is undone', async ({
  openWindow,
  server,
}) => {
  const { root, transcript, message, box, dialog, read, act } = await afterTwoTurns(openWindow, server);
  writeFiles(root, { 'mine.txt': 'Mine\n' });
  await act('Second.', 'Rewind');
  await dialog.getByRole('radio', { name: 'Conversation and files' }).check();
  await expect(region(dialog, 'Changed by the agent').getByRole('listitem')).toHaveText([/two.txt\s*is deleted/]);
  await button(dialog, 'Rewind').click();
  await expect(box).toHaveValue('Second.');
  await expect(transcript).toContainText('Rewound to here, with the files');
  await expect(message('Second.')).toBeHidden();
  expect(['one.txt', 'two.txt', 'mine.txt'].map(read)).toEqual(['1\n', undefined, 'Mine\n']);
  await button(transcript, 'Undo').click();
  await expect(transcript).toContainText('Rewind undone');
  await expect(transcript).toContainText('Finished Second.');
  expect(read('two.txt')).toBe('2\n');

  await act('First.', 'Rewind');
  await dialog.getByRole('radio', { name: 'Files only' }).check();
  await button(dialog, 'Rewind').click();
  await expect(transcript).toContainText('Files rewound');
  expect(['one.txt', 'two.txt'].map(read)).toEqual([undefined, undefined]);
  await button(transcript, 'Undo').click();
  await expect.poll(() => ['one.txt', 'two.txt'].map(read)).toEqual(['1\n', '2\n']);
});

test(
  'a message is reworded and resent with the files left alone, and a fork starts before it or after an answer',
  long,
  async ({ openWindow, server }) => {
    const { page, transcript, message, box, dialog, read, act } = await afterTwoTurns(openWindow, server);
    const before = server.steps.length;
    server.add({ text: 'Never finished.', hold: gate().hold }, { text: 'Took the new wording.' });
    await send(page, 'Third.');
    await expect.poll(() => server.steps.length).toBe(before + 1);
    await act('Second.', 'Edit and resend');
    await expect(dialog).toContainText('1 changed file will stay changed');
    await textbox(dialog, 'Edited text').fill('Reworded.');
    await button(dialog, 'Interrupt and resend').click();
    await expect(transcript).toContainText('Took the new wording.');
    expect(sentIn(server.steps.at(-1))).toContain('Reworded.');
    expect(sentIn(server.steps.at(-1))).not.toMatch(/Second\.|Third\./);
    expect(read('two.txt')).toBe('2\n');

    await act('Reworded.', 'Fork from here');
    await expect(box).toHaveValue('Reworded.');
    await expect(transcript).toContainText('Finished First.');
    await expect(message('Reworded.')).toBeHidden();
    const answer = transcript.getByRole('article', { name: 'Answer' });
    await answer.hover();
    await button(answer, 'Fork from here').dblclick();
    await expect(box).toHaveValue('');
    await turn(page, server, 'Elsewhere.');
    expect(sentIn(server.steps.at(-1))).toContain('Finished First.');
    expect(sentIn(server.steps.at(-1))).not.toContain('Reworded.');
    await expect(page.getByRole('navigation').getByText('(fork) (fork)')).toHaveCount(1);
  },
);
