import { serve } from '../../platform/workers.ts';
import { compareTests } from './comparing/compare.ts';

const comparer = { compareTests };
export type TestComparer = typeof comparer;

serve(comparer);
