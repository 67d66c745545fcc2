import fs from 'node:fs';
import module from 'node:module';
import path from 'node:path';
import { sightlineHome } from './app-paths.ts';

/** Speeds up what is imported afterwards. It is kept where no command can reach: whoever writes it chooses what runs. */
export function cacheCompiledCode(): void {
  if (fs.existsSync(sightlineHome())) module.enableCompileCache?.(path.join(sightlineHome(), 'compiled'));
}
