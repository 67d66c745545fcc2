import type { ComponentType } from 'react';
import { ChangesCount, ChangesPanel } from '../changes/changes-panel.tsx';
import { ContextPanel } from '../context/context-panel.tsx';
import { InsightsPanel } from '../insights/insights-panel.tsx';
import { SummaryPanel } from '../summary/summary-panel.tsx';

interface Panel {
  /** A menu entry named `panel-ID`, in src/protocol/menus.ts, gives the panel a shortcut. */
  id: string;
  label: string;
  /** It is mounted afresh for each session. A new session has no id until its first message. */
  Content: ComponentType<{ sessionId?: string }>;
  Count?: ComponentType<{ sessionId?: string }>;
}

/** The tabs of the side panel, in order. */
export const panels: Panel[] = [
  { id: 'summary', label: 'Summary', Content: SummaryPanel },
  { id: 'changes', label: 'Changes', Content: ChangesPanel, Count: ChangesCount },
  { id: 'context', label: 'Context', Content: ContextPanel },
  { id: 'insights', label: 'Insights', Content: InsightsPanel },
];
