// The packaged app. SIGHTLINE_TEST_COMMAND names the command of an installed one to try in its place.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { scratchFolder } from '../support/scratch.js';
import { expect, test } from '../support/window.js';
import { installation, journey } from './journey.js';

const given = process.env.SIGHTLINE_TEST_COMMAND;
const isRoot = process.getuid?.() === 0;
const nobody = { uid: 65534, gid: 65534 };
const ordinary = { user: isRoot ? nobody : undefined, variables: { PATH: '/usr/local/bin:/usr/bin:/bin' } };

if (given) {
  test('the installed app completes a turn with run and in its window', ({ server }) =>
    journey(installation(given, server)));
}

test.describe('the Linux folder', () => {
  test.skip(Boolean(given) || process.platform !== 'linux');
  let folder;
  let command;

  test.beforeAll(() => {
    test.setTimeout(600_000);
    // Outside the checkout, where no missing module can be found in a folder above.
    const output = scratchFolder({}, 'with a space');
    execFileSync(process.execPath, ['scripts/package.js', '--dir', `-c.directories.output=${output}`]);
    fs.chmodSync(path.dirname(output), 0o755);
    const [unpacked] = fs.readdirSync(output).filter((name) => name.endsWith('-unpacked'));
    folder = path.join(output, unpacked);
    command = path.join(scratchFolder({}, 'bin'), 'sightline');
    fs.chmodSync(path.join(command, '../..'), 0o755);
    fs.symlinkSync(path.join(folder, 'sightline'), command);
  });

  test("holds each dependency in working order, and no other system's binaries", () => {
    const app = path.join(folder, 'resources/app');
    const { dependencies } = JSON.parse(fs.readFileSync(path.join(app, 'package.json')));
    const imports = Object.keys(dependencies).map((name) => `await import('${name}');`);
    execFileSync(path.join(folder, 'sightline-app'), ['--input-type=module', '-e', imports.join('')], {
      cwd: app,
      env: { ELECTRON_RUN_AS_NODE: '1' },
    });
    const files = fs.readdirSync(app, { recursive: true });
    expect(files.filter((file) => /(darwin|win32|musl).*\.node$|\.(exe|dll)$/.test(file))).toEqual([]);
    expect(files.filter((file) => /^node_modules\/(openai|react|electron)$/.test(file))).toEqual([]);
  });

  test('works for root', ({ server }) => {
    test.skip(!isRoot);
    return journey(installation(command, server));
  });

  test("works for an ordinary user, inside Chromium's sandbox", ({ server }) =>
    journey(installation(command, server, ordinary), async (browser) => {
      const session = await browser.newBrowserCDPSession();
      const { processInfo } = await session.send('SystemInfo.getProcessInfo');
      const { id } = processInfo.find(({ type }) => type === 'renderer');
      expect(fs.readFileSync(`/proc/${id}/cmdline`, 'utf8')).not.toContain('--no-sandbox');
      expect(fs.readFileSync(`/proc/${id}/status`, 'utf8'), 'its own PID namespace').toMatch(/^NSpid:(\t\d+){2,}$/m);
    }));

  test("explains a system without user namespaces, and ignores an AppImage's --no-sandbox", async ({ server }) => {
    const through = ['bwrap', '--dev-bind', '/', '/', '--unshare-user', '--disable-userns', '--die-with-parent'];
    fs.writeFileSync(path.join(folder, 'AppRun'), '');
    const { code, output } = await installation(command, server, ordinary).start(['--no-sandbox', '.'], { through })
      .done;
    expect(output).toMatch(/sightline: .*user namespaces.*AppArmor: install the \.deb/);
    expect(code).toBe(1);
  });
});
