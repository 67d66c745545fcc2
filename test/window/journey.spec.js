import fs from 'node:fs';
import path from 'node:path';
import { quit, send } from '../support/app.js';
import { button, expect, region, sentIn, test, textbox } from '../support/window.js';

const files = {
  'package.json': '{ "type": "module" }\n',
  'sum.js': 'export const sum = (a, b) => a - b;\n',
  'sum.test.js': `import assert from 'node:assert';
import test from 'node:test';
import { sum } from './sum.js';

test('adds', () => assert.equal(sum(2, 3), 5));
`,
};

/** The GPT dialect edits with patches. */
function change(wire, file, before, after) {
  if (wire !== 'responses') return { name: 'edit', args: { path: file, old_string: before, new_string: after } };
  const line = files[file].split('\n').find((text) => text.includes(before));
  const patch = `*** Begin Patch\n*** Update File: ${file}\n@@\n-${line}\n+${line.replace(before, after)}\n*** End Patch\n`;
  return { name: 'apply_patch', args: { patch } };
}

for (const wire of ['messages', 'responses', 'chat']) {
  test(`fixes a failing test, with one edit rejected, and goes on after a restart (${wire})`, {
    tag: wire === 'messages' ? [] : '@long',
  }, async ({ open, server }) => {
    const runTests = { name: 'shell', args: { intent: 'Running the tests.', command: 'node --test' } };
    server.add(
      { calls: [runTests] },
      {
        text: 'I will read the code and its test.',
        calls: ['sum.js', 'sum.test.js'].map((path) => ({ name: 'read', args: { path } })),
      },
      { text: 'The expectation looks wrong.', calls: [change(wire, 'sum.test.js', '5', '-1')] },
      { text: 'Then the operator is the fault.', calls: [change(wire, 'sum.js', 'a - b', 'a + b')] },
      { calls: [runTests] },
      { text: 'Fixed: `sum` now adds.' },
      { text: 'Only sum.js changed.' },
    );
    const { app, page, root, reopen } = await open({ files, wire });
    const [transcript, card, terminal] = ['Transcript', 'Approval', 'Terminal'].map((name) => region(page, name));

    await send(page, 'Make the test pass.');
    await expect(transcript).toContainText('Running the tests.');
    await expect(card).toContainText('node --test');
    await button(card, 'Allow').click();
    await expect(transcript.getByText('I will read the code and its test.')).toHaveCount(1);
    await expect(transcript).toContainText('sum.js, sum.test.js');

    await expect(card).toContainText('sum(2, 3), -1');
    await textbox(card, 'Reason').fill('The test is right. Fix the code.');
    await button(card, 'Reject with reason').click();
    await expect(card).toContainText('a + b');
    expect(sentIn(server.steps.at(-1))).toContain('The test is right. Fix the code.');
    await expect(transcript).toContainText('You rejected this: The test is right. Fix the code.');
    await button(card, 'Allow').click();

    await expect(card).toContainText('node --test');
    await button(card, 'Allow').click();
    await expect(transcript).toContainText('Fixed: sum now adds.');
    await expect(transcript).not.toContainText('described by Sightline');
    await expect(terminal).toBeHidden();
    await transcript
      .getByRole('button', { name: /^Shell node --test/ })
      .first()
      .click();
    await expect(transcript).toContainText('ERR_ASSERTION');
    expect(fs.readFileSync(path.join(root, 'sum.js'), 'utf8')).toBe('export const sum = (a, b) => a + b;\n');
    expect(fs.readFileSync(path.join(root, 'sum.test.js'), 'utf8')).toBe(files['sum.test.js']);

    await textbox(page, 'Message').fill('What changed?');
    await quit(app);
    const { page: again } = await reopen();
    await expect(region(again, 'Transcript')).toContainText('Fixed: sum now adds.');
    await expect(textbox(again, 'Message')).toHaveValue('What changed?');
    await textbox(again, 'Message').press('Enter');
    await expect(region(again, 'Transcript')).toContainText('Only sum.js changed.');
    expect(sentIn(server.steps.at(-1))).toContain('Make the test pass.');
  });
}
