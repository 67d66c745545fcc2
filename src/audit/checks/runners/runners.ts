import { goTest } from './go.ts';
import { jest, nodeTest } from './javascript.ts';
import { pytest } from './python.ts';
import type { Runner } from './runner.ts';

/** Every runner whose output can be read. */
export const runners: Runner[] = [pytest, nodeTest, jest, goTest];
