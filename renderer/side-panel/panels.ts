import type { ComponentType } from 'react';
import { ChangesCount, ChangesPanel } from '../changes/changes-panel.tsx';
import { ContextPanel } from '../context/context-panel.tsx';
import { InsightsPanel } from '../insights/insights-panel.tsx';
import { SummaryPanel } from '../summary/summary-panel.tsx';

/** The tabs of the right pane, in order. Each is mounted afresh for another session. */
export const panels: { id: string; label: string; Content: ComponentType; Count?: ComponentType }[] = [
  { id: 'summary', label: 'Summary', Content: SummaryPanel },
  { id: 'changes', label: 'Changes', Content: ChangesPanel, Count: ChangesCount },
  { id: 'context', label: 'Context', Content: ContextPanel },
  { id: 'insights', label: 'Insights', Content: InsightsPanel },
];
