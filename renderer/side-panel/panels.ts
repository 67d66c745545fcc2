import type { ComponentType } from 'react';
import { ContextPanel } from '../context/context-panel.tsx';
import { InsightsPanel } from '../insights/insights-panel.tsx';
import { SummaryPanel } from '../summary/summary-panel.tsx';

/** The tabs of the right pane, in order. Each is mounted afresh for another session. */
export const panels: { id: string; label: string; Content: ComponentType }[] = [
  { id: 'summary', label: 'Summary', Content: SummaryPanel },
  { id: 'context', label: 'Context', Content: ContextPanel },
  { id: 'insights', label: 'Insights', Content: InsightsPanel },
];
