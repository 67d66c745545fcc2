import type { ComponentType } from 'react';
import { PlanPanel } from './plan-panel.tsx';

/** The tabs of the right pane, in order. */
export const panels: { id: string; label: string; Content: ComponentType }[] = [
  { id: 'plan', label: 'Plan', Content: PlanPanel },
];
