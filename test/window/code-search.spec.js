import { ask, press } from '../support/app.js';
import { startEmbeddingsServer } from '../support/embeddings-server.js';
import { button, expect, gate, long, test, textbox } from '../support/window.js';

const files = {
  'cart.py': `${'# A remark.\n\n'.repeat(60)}def total(prices):\n    return sum(prices)\n`,
  'hooks/send.py': 'def resend_webhook(event):\n    return post(event)\n',
  'terminal.py': 'def open_terminal():\n    pass\n',
};

function paletteOf({ page }) {
  const palette = page.getByRole('dialog', { name: 'Command palette' });
  const query = palette.getByRole('combobox');
  const find = async (text) => {
    await button(page, 'Search everything').click();
    await query.fill(text);
  };
  return { palette, query, find, hits: palette.getByRole('group', { name: 'In the code' }).getByRole('option') };
}

test('a hit in the code opens at its line or joins the message, and the model is offered', long, async ({ open }) => {
  const opened = await open({ files });
  const { page } = opened;
  const { palette, query, find, hits } = paletteOf(opened);
  await find('resend a webhook');
  await expect(hits).toHaveText([/def resend_webhook.*hooks\/send\.py:1/]);
  await expect(palette).toContainText('Code is matched by words alone.');
  await button(palette, 'Search by meaning…').press('Enter');
  await expect(palette.getByRole('button', { name: /^Download \d/ })).toBeVisible();
  await query.press('Shift+Enter');
  await expect(textbox(page, 'Message')).toHaveValue('@hooks/send.py:1-2 ');

  await find('open a terminal');
  await hits.first().hover();
  await hits.first().getByTitle('Add to message').click();
  await expect(textbox(page, 'Message')).toHaveValue('@hooks/send.py:1-2 @terminal.py:1-2 ');

  await find('sum of prices');
  await hits.first().click();
  await expect(page.getByRole('document', { name: 'cart.py' }).getByText('def total')).toBeInViewport();
});

test('hits by meaning arrive late without moving the choice, and Settings rebuilds', long, async ({ open }) => {
  const endpoint = await startEmbeddingsServer();
  try {
    const opened = await open({ files });
    const { page } = opened;
    const { palette, query, find, hits } = paletteOf(opened);
    await ask(page, 'settings.write', { path: ['embeddings'], value: endpoint.settings.embeddings });
    await find('money');
    await expect(hits.first()).toContainText('cart.py');
    await expect(palette).not.toContainText('words alone');

    const slow = gate();
    endpoint.hold = slow.hold;
    await query.fill('terminal');
    await expect(palette.getByRole('option', { name: /^terminal\.py/ })).toBeVisible();
    await query.press('ArrowDown');
    const chosen = await palette.getByRole('option', { selected: true }).textContent();
    slow.release();
    await expect(hits.first()).toContainText('open_terminal');
    await expect(palette.getByRole('option', { selected: true })).toHaveText(chosen);

    await query.press('Escape');
    await expect(palette).toBeHidden();
    await press(opened.app, page, ',', 'control');
    await page.getByRole('tab', { name: 'Code search' }).click();
    await expect(page.getByText('3 files are indexed, by words and by meaning.')).toBeVisible();
    const sent = endpoint.texts.length;
    await button(page, 'Rebuild').click();
    await expect.poll(() => endpoint.texts.slice(sent).join()).toContain('resend webhook');
  } finally {
    endpoint.close();
  }
});
