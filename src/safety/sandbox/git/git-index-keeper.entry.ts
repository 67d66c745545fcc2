// Puts the index back after a git wrapper was killed, so that no lock file is left in the user's way.
import fs from 'node:fs';
import { finishIndex } from './masked-files.ts';

finishIndex(JSON.parse(fs.readFileSync(process.argv[2] ?? '', 'utf8')));
