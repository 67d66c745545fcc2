import type { ComponentType } from 'react';
import { ChangesCount, ChangesPanel } from '../changes/changes-panel.tsx';
import { FilesPanel } from '../files/files-panel.tsx';
import { PreviewPanel } from '../preview/preview-panel.tsx';
import type { CommandName } from '../state/bridge.ts';
import { SummaryPanel } from '../summary/summary-panel.tsx';
import { UsagePanel } from '../usage/usage-panel.tsx';

interface Panel {
  /** A menu entry named `panel-ID`, in src/protocol/menus.ts, gives the panel a shortcut. */
  id: string;
  /** The tabs that it has replaced, which a window may still remember as chosen. */
  formerIds?: string[];
  label: string;
  /** The tab is left out on a paired device that cannot send this command. */
  needs?: CommandName;
  /** It is mounted afresh for each session. A new session has no id until its first message. */
  Content: ComponentType<{ sessionId?: string }>;
  Count?: ComponentType<{ sessionId?: string }>;
}

/** The tabs of the side panel, in order. */
export const panels: Panel[] = [
  { id: 'summary', label: 'Summary', Content: SummaryPanel },
  { id: 'changes', label: 'Changes', Content: ChangesPanel, Count: ChangesCount },
  { id: 'files', label: 'Files', Content: FilesPanel },
  { id: 'preview', label: 'Preview', needs: 'page.open', Content: PreviewPanel },
  { id: 'usage', formerIds: ['context', 'insights'], label: 'Usage', Content: UsagePanel },
];
