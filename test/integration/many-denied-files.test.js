import { test } from 'vitest';
import { denyingFiles } from '../safety/sandbox/denying-files.js';

test('deny rules on 3,500 files hold, and git still works', () => denyingFiles(3500));
