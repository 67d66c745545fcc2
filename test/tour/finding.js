import { button, expect, textbox } from '../support/window.js';
import { closeDialog, converse, project, shows } from './project.js';

/** Finding earlier work, and putting it away. */
export async function finding({ open, server }, show) {
  server.add({ text: 'Invoices are rounded once, on the total.' }, { text: 'Two invoice tests share one queue.' });
  const { app, page } = await open(project);
  const stop = (name) => show(name, { app, page });
  const choose = (id) =>
    app.evaluate(({ Menu, BrowserWindow }, id) => {
      Menu.getApplicationMenu().getMenuItemById(id).click(undefined, BrowserWindow.getAllWindows()[0]);
    }, id);
  await converse(page, 'Where are invoices rounded?', 'on the total');
  await button(page, 'New session').click();
  await converse(page, 'Why is CI flaky?', 'one queue');

  await choose('palette');
  await page.getByRole('combobox').fill('invoice');
  await expect(page.getByRole('option', { name: /share one queue/ })).toBeVisible();
  await stop('palette');
  await closeDialog(page);
  await choose('shortcuts');
  await shows(page, 'Keyboard shortcuts');
  await stop('shortcuts');
  await closeDialog(page);
  await choose('find');
  await textbox(page, 'Find').fill('queue');
  await shows(page, '1 of 1');
  await page.getByRole('button', { name: /^Where are invoices/ }).click({ button: 'right' });
  await expect(page.getByRole('menu')).toBeVisible();
  await stop('find-and-session-menu');
  await page.getByRole('menuitem', { name: 'Archive' }).click();
  await button(page, 'Archived sessions').click();
  await page.getByRole('button', { name: /^Where are invoices/ }).press('Delete');
  await shows(page, 'Delete this session?');
  await stop('archive-and-delete');
}
