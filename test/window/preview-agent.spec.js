// The preview, as the agent drives it.
import { appEnvironment } from '../support/app.js';
import { colourAt, refIn, serveAndBrowse, test, withDevServer } from '../support/preview.js';
import { scratchRepository } from '../support/scratch.js';
import { startSshd } from '../support/sshd.js';
import { button, expect, long, region, textbox } from '../support/window.js';

const form = `<!doctype html><title>Form</title><body style="background: #ffe0c0"><h1>Sign up</h1>
<label>Name <input id="who" value="old"></label> <label>Day <input type="date"></label>
<select aria-label="Size"><option>Small<option value="l">Large</select>
<button disabled>Locked</button>
<button onclick="this.remove(); fetch('/missing'); throw new Error('It broke')">Once</button>
<button onclick="alert('Hello'); said.textContent = confirm('Sure?') ? 'Agreed' : 'Declined'">Ask</button>
<p id="said"></p>
<div style="position: relative"><button>Under</button><div id="veil" style="position: absolute; inset: 0"></div></div>
<div id="host"></div>
<iframe title="Near" src="/inner.html?near"></iframe><iframe title="Far"></iframe>
<div style="height: 2000px"></div><a href="/inner.html?next">Onward</a>
<script>
  who.oninput = ({ isTrusted }) => { said.textContent = 'Typed ' + who.value + ' ' + isTrusted; };
  host.attachShadow({ mode: 'closed' }).innerHTML = '<button onclick="textContent = \\'Shadow pressed\\'">In shadow</button>';
  document.querySelector('[title=Far]').src = 'http://127.0.0.1:' + location.port + '/inner.html?far';
  onbeforeunload = (event) => event.preventDefault();
</script>`;
const inner = `<button onclick="textContent += ' pressed'"></button>
<script>document.querySelector('button').textContent = 'In ' + location.search.slice(1)</script>`;

const files = withDevServer({ 'index.html': form, 'inner.html': inner });

test('the agent reads and uses a page while the user watches and types', long, async ({ open, server }) => {
  const { page, url, browse, finish } = await serveAndBrowse(await open({ files, mode: 'auto' }), server);
  await textbox(page, 'Message').focus();
  const first = await browse({ action: 'open', url });
  const click = (words) => browse({ action: 'click', ref: refIn(first, words) });
  expect(first).toContain('- heading "Sign up" [level=1]');
  await expect.poll(() => colourAt(page, 900, 20)).toEqual([0xff, 0xe0, 0xc0]);

  const [typed] = await Promise.all([
    browse({ action: 'type', ref: refIn(first, 'textbox "Name"'), text: 'Ada' }),
    page.keyboard.type('my own words', { delay: 40 }),
  ]);
  expect(typed).toContain('Typed Ada true');
  await expect(textbox(page, 'Message')).toHaveValue('my own words');
  await expect(page.locator('.preview-touch')).toBeAttached();
  expect(await browse({ action: 'type', key: 'Control+v' })).toContain('clipboard');
  expect(await browse({ action: 'type', ref: refIn(first, 'Date "Day"'), text: '2031-04-05' })).toContain('2031-04-05');
  expect(await browse({ action: 'select', ref: refIn(first, 'combobox'), text: 'l' })).toMatch(/combobox.*: "Large"/);

  expect(await click('option "Small"')).toContain('Use the action select');
  expect(await click('button "Locked"')).toContain('it is disabled');
  expect(await click('button "Under"')).toContain('another element covers it: <div#veil>');
  expect(await click('button "Once"')).toMatch(/Uncaught Error: It broke.*\/missing/s);
  expect(await click('button "Once"')).toContain('That ref is not on the page');
  const asked = await click('button "Ask"');
  expect(asked).toContain('"Agreed"');
  expect(asked).not.toContain('It broke');
  expect(await click('button "In shadow"')).toContain('Shadow pressed');
  expect(await click('button "In near"')).toContain('In near pressed');
  expect(await click('button "In far"')).toContain('In far pressed');

  await button(region(page, 'Preview'), 'Close').click();
  expect(await click('link "Onward"')).toContain('button "In next"');
  expect(await click('button "Ask"')).toContain('That ref is not on the page');
  expect(await browse({ action: 'back' })).toContain('Sign up');
  await expect(region(page, 'Preview')).toBeHidden();
  await finish();
});

test(
  'a remote project’s page reaches its server through the link, under its own address',
  long,
  async ({ launch, server }) => {
    test.setTimeout(180_000);
    const model = server.model('chat');
    const sshd = await startSshd({ env: model.env });
    try {
      const args = [sshd.address(scratchRepository(files)), ...model.args, '--mode', 'auto'];
      const opened = await launch(args, appEnvironment(sshd.env));
      await expect(opened.page.locator('.status-bar')).toContainText('Ports', { timeout: 90_000 });
      const { page, url, browse, finish } = await serveAndBrowse(opened, server);
      expect(await browse({ action: 'open', url })).toContain('In far');
      await expect(textbox(region(page, 'Preview'), 'Address')).toHaveValue(url);
      await finish();
    } finally {
      await sshd.close();
    }
  },
);

test('an action waits while the user is asked about a host', long, async ({ open, server, stranger }) => {
  const html = `<a href="${stranger.url}/away">Away</a>`;
  const opened = await open({ files: withDevServer({ 'index.html': html }), mode: 'auto' });
  const { page, url, browse, finish } = await serveAndBrowse(opened, server);
  const clicked = browse({ action: 'click', ref: refIn(await browse({ action: 'open', url }), 'link "Away"') });
  await expect(page.locator('.approval')).toContainText(String(stranger.port));
  expect(stranger.connections).toBe(0);
  await button(page.locator('.approval'), 'Allow').click();
  expect(await clicked).toContain('From the stranger');
  await finish();
});
