// npm runs this before it packs the project or installs it from a git URL, and both need dist/.
import fs from 'node:fs';

if (!fs.existsSync('node_modules/rolldown')) {
  // Under --global, npm leaves out the build tools of a git URL or a folder.
  console.error(
    'Sightline cannot be built without its development dependencies. In a checkout, run `npm ci` first.\n' +
      'To install from a git URL, run `npm pack URL`, then `npm install -g` on the file that it writes.',
  );
  process.exit(1);
}
// `npm ci` stays quick without a build, since `npm start` and `npm test` build for themselves.
if (process.env.npm_command !== 'ci') await import('./build.js');
