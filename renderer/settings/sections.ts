import { Cpu, KeyRound, type LucideIcon, SlidersHorizontal } from 'lucide-react';
import type { ComponentType } from 'react';
import { AgentSection } from './agent-section.tsx';
import { GeneralSection } from './general-section.tsx';
import { ModelsSection } from './models-section.tsx';

/** The sections of Settings, in order. */
export const sections: { id: string; label: string; icon: LucideIcon; Content: ComponentType }[] = [
  { id: 'models', label: 'Models', icon: KeyRound, Content: ModelsSection },
  { id: 'agent', label: 'Agent', icon: Cpu, Content: AgentSection },
  { id: 'general', label: 'General', icon: SlidersHorizontal, Content: GeneralSection },
];
