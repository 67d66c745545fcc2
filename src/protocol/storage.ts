// What Sightline's data folder holds.

export const storageKinds = [
  'conversations',
  'images',
  'output',
  'checkpoints',
  'worktrees',
  'models',
  'search',
  'codeIndex',
  'logs',
  'setAside',
  'damaged',
  'other',
] as const;
export type StorageKind = (typeof storageKinds)[number];

/** A session with its sub-agents. An image or a checkpoint that two sessions share counts for both. */
export interface StoredSession {
  id: string;
  title: string;
  project: string;
  /** The project's folder is no longer there. */
  projectGone: boolean;
  archived: boolean;
  updatedAt: number;
  bytes: Partial<Record<StorageKind, number>>;
  total: number;
  /** Why it cannot be deleted now. */
  keptBy?: 'task' | 'worktree';
}

export interface StorageReport {
  home: string;
  total: number;
  bytes: Record<StorageKind, number>;
  /** Biggest first. */
  sessions: StoredSession[];
}
