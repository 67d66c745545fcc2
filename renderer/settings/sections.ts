import {
  Cpu,
  HardDrive,
  KeyRound,
  Layers,
  type LucideIcon,
  Puzzle,
  ShieldCheck,
  SlidersHorizontal,
} from 'lucide-react';
import type { ComponentType } from 'react';
import { ExtensionsSection } from '../extensions/extensions-section.tsx';
import { PermissionsSection } from '../permissions/permissions-section.tsx';
import { AgentSection } from './agent-section.tsx';
import { ContextSection } from './context-section.tsx';
import { GeneralSection } from './general-section.tsx';
import { ModelsSection } from './models-section.tsx';
import { StorageSection } from './storage-section.tsx';

/** The sections of Settings, in order. */
export const sections: { id: string; label: string; icon: LucideIcon; Content: ComponentType }[] = [
  { id: 'models', label: 'Models', icon: KeyRound, Content: ModelsSection },
  { id: 'agent', label: 'Agent', icon: Cpu, Content: AgentSection },
  { id: 'context', label: 'Context', icon: Layers, Content: ContextSection },
  { id: 'permissions', label: 'Permissions', icon: ShieldCheck, Content: PermissionsSection },
  { id: 'extensions', label: 'Extensions', icon: Puzzle, Content: ExtensionsSection },
  { id: 'storage', label: 'Storage', icon: HardDrive, Content: StorageSection },
  { id: 'general', label: 'General', icon: SlidersHorizontal, Content: GeneralSection },
];
