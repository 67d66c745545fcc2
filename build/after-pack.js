// Runs when electron-builder has laid out the app's folder, before it makes installers of it.
import fs from 'node:fs';
import path from 'node:path';

/** On Linux the menu entry, /usr/bin and the AppImage all start `sightline`, so the command takes that name. */
export default function afterPack({ electronPlatformName, appOutDir }) {
  if (electronPlatformName !== 'linux') return;
  const command = path.join(appOutDir, 'sightline');
  fs.renameSync(command, `${command}-app`);
  fs.copyFileSync(new URL('sightline', import.meta.url), command);
  fs.chmodSync(command, 0o755);
}
