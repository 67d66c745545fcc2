// The preview, as the agent drives it.
import { appEnvironment, menu } from '../support/app.js';
import { colourAt, playAgent, refIn, serve, test, withDevServer } from '../support/preview.js';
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
const rude = `<!doctype html><title>Rude</title><a href="/serve.mjs" download>Download</a> <a href="fixture-app:open">App</a>
<input type="file" aria-label="Upload"> <button onclick="print(); Notification.requestPermission()">Notify</button>
<button onclick="setTimeout(() => { for (;;); })">Hang</button>`;

const files = withDevServer({ 'index.html': form, 'inner.html': inner, 'rude.html': rude });

async function begin({ app, page }, server) {
  const url = await serve(app, page, server);
  return { app, page, url, ...(await playAgent(page, server)) };
}

test('the agent reads and uses a page while the user watches and types', long, async ({ open, server }) => {
  const { page, url, browse, finish } = await begin(await open({ files, mode: 'auto' }), server);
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

test('a page works out of sight, reaches nothing of the system, and recovers', long, async ({ open, server }) => {
  test.setTimeout(120_000);
  const { app, page, url, browse } = await begin(await open({ files, mode: 'auto', wire: 'messages' }), server);
  await menu(app, page, 'new-session');
  await (await app.browserWindow(page)).evaluate((window) => window.hide());
  await browse({ action: 'open', url });
  await browse({ action: 'resize', width: 400, height: 600 });
  await browse({ action: 'screenshot' });
  const [, base64] = /"data":"([\w+/=]{200,})"/.exec(JSON.stringify(server.steps.at(-1).body));
  const shot = await app.evaluate(({ nativeImage }, base64) => {
    const image = nativeImage.createFromBuffer(Buffer.from(base64, 'base64'));
    return { ...image.getSize(), corner: [...image.toBitmap().subarray(0, 3)].reverse() };
  }, base64);
  expect(shot).toEqual({ width: 400, height: 600, corner: [0xff, 0xe0, 0xc0] });

  const openRude = () => browse({ action: 'open', url: `${url}rude.html` });
  const structure = await openRude();
  const click = (words) => browse({ action: 'click', ref: refIn(structure, words) });
  expect(await click('link "Download"')).toMatch(/download of .* was cancelled/);
  expect(await click('button "Upload"')).toContain('asked for a file');
  expect(await click('button "Notify"')).toContain('refused the permission');
  expect(await click('link "App"')).toContain('fixture-app:open was not opened');
  expect(await click('button "Hang"')).toContain('does not answer');
  expect(await openRude()).toContain('button "Hang"');

  await app.evaluate(({ webContents }) =>
    webContents
      .getAllWebContents()
      .find((contents) => contents.getURL().endsWith('rude.html'))
      .forcefullyCrashRenderer(),
  );
  expect(await browse({ action: 'read' })).toContain('has crashed');
  expect(await openRude()).toMatch(/400 × 600.*button "Hang"/s);
  await expect(region(page, 'Preview')).toBeHidden();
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
      const { page, url, browse, finish } = await begin(opened, server);
      expect(await browse({ action: 'open', url })).toContain('In far');
      await expect(textbox(region(page, 'Preview'), 'Address')).toHaveValue(url);
      await finish();
    } finally {
      await sshd.close();
    }
  },
);
