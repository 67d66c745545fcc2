// Saves every screen of the real app to screenshots/, in both themes, and refreshes docs/images.
// `SIZES=default,narrow,4k,4k-doubled` picks the window's sizes, and `-g CHAPTER` one chapter of test/tour.
import { spawnSync } from 'node:child_process';

const tour = [process.execPath, 'scripts/test.js', 'window', '--config=test/tour', ...process.argv.slice(2)];
const headless = process.platform === 'linux' && !process.env.DISPLAY;
const [command, ...args] = headless ? ['xvfb-run', '-a', '-s', '-screen 0 3840x2160x24', ...tour] : tour;
const { status, error } = spawnSync(command, args, { stdio: 'inherit' });
if (error) throw error;
process.exit(status ?? 1);
