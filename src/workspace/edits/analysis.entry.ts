import { serve } from '../../platform/workers.ts';
import { hunksBetween } from './hunks.ts';
import { matchers } from './matchers.ts';
import { introducedFaults } from './syntax.ts';

const analyses = { hunksBetween, introducedFaults, ...matchers };
export type Analyses = typeof analyses;

serve(analyses);
