import './settings.css';
import {
  Braces,
  Cpu,
  GitPullRequest,
  Globe,
  Handshake,
  HardDrive,
  KeyRound,
  Layers,
  type LucideIcon,
  Puzzle,
  Search,
  SearchCode,
  ShieldCheck,
  SlidersHorizontal,
  Smartphone,
  X,
} from 'lucide-react';
import { Dialog, Tabs } from 'radix-ui';
import type { ComponentType } from 'react';
import { useEffect } from 'react';
import { CodeSearchSection } from '../code-search/code-search-section.tsx';
import { IconButton } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { keepWhileComposing } from '../controls/keys.ts';
import { DevicesSection } from '../devices/devices-section.tsx';
import { ExtensionsSection } from '../extensions/extensions-section.tsx';
import { ForgesSection } from '../forges/forges-section.tsx';
import { LanguageServersSection } from '../language-servers/language-servers-section.tsx';
import { LentKeysSection } from '../lent-keys/lent-keys-section.tsx';
import { useBackGesture } from '../narrow/back-gesture.ts';
import { PermissionsSection } from '../permissions/permissions-section.tsx';
import { remotePlace } from '../remote/place.ts';
import { WhoseSettings } from '../remote/whose-settings.tsx';
import { closeSettings, openSettings, useSettings } from '../state/settings.ts';
import { AgentSection } from './agent-section.tsx';
import { ContextSection } from './context-section.tsx';
import { GeneralSection } from './general-section.tsx';
import { ModelsSection } from './models-section.tsx';
import { NetworkSection } from './network-section.tsx';
import { StorageSection } from './storage-section.tsx';
import { warnOfUnsaved } from './unsaved.ts';
import { WebSearchSection } from './web-search-section.tsx';

const sections: { id: string; label: string; icon: LucideIcon; Content: ComponentType }[] = [
  { id: 'models', label: 'Models', icon: KeyRound, Content: ModelsSection },
  { id: 'lent-keys', label: 'Lent keys', icon: Handshake, Content: LentKeysSection },
  { id: 'agent', label: 'Agent', icon: Cpu, Content: AgentSection },
  { id: 'context', label: 'Context', icon: Layers, Content: ContextSection },
  { id: 'web-search', label: 'Web search', icon: Search, Content: WebSearchSection },
  { id: 'code-search', label: 'Code search', icon: SearchCode, Content: CodeSearchSection },
  { id: 'language-servers', label: 'Language servers', icon: Braces, Content: LanguageServersSection },
  { id: 'permissions', label: 'Permissions', icon: ShieldCheck, Content: PermissionsSection },
  { id: 'extensions', label: 'Extensions', icon: Puzzle, Content: ExtensionsSection },
  { id: 'forges', label: 'Forges', icon: GitPullRequest, Content: ForgesSection },
  { id: 'network', label: 'Network', icon: Globe, Content: NetworkSection },
  { id: 'devices', label: 'Devices', icon: Smartphone, Content: DevicesSection },
  { id: 'storage', label: 'Storage', icon: HardDrive, Content: StorageSection },
  { id: 'general', label: 'General', icon: SlidersHorizontal, Content: GeneralSection },
];

/** A text box saves on blur, which unmounting does not raise, so it is blurred before the dialog closes. */
function close(): void {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  closeSettings();
}

const warnOnClosing = () =>
  useSettings.subscribe(({ section }, before) => before.section && !section && void warnOfUnsaved());

export function SettingsDialog() {
  const { section, problem } = useSettings();
  const shown = sections.filter(({ id }) => id !== 'lent-keys' || remotePlace());
  useEffect(warnOnClosing, []);
  useBackGesture(close, section !== undefined);
  return (
    <Dialog.Root open={section !== undefined} onOpenChange={close}>
      <Dialog.Portal>
        <Dialog.Overlay className="settings-overlay" />
        <Dialog.Content className="settings" aria-describedby={undefined} onEscapeKeyDown={keepWhileComposing}>
          <Tabs.Root className="settings-tabs" orientation="vertical" value={section} onValueChange={openSettings}>
            <div className="settings-nav">
              <Dialog.Title>Settings</Dialog.Title>
              <Tabs.List aria-label="Sections">
                {shown.map(({ id, label, icon: Icon }) => (
                  <Tabs.Trigger key={id} className="row list-item" value={id}>
                    <Icon /> {label}
                  </Tabs.Trigger>
                ))}
              </Tabs.List>
            </div>
            {shown.map(({ id, label, Content }) => (
              <Tabs.Content key={id} className="settings-section" value={id} tabIndex={-1}>
                <h3>{label}</h3>
                <WhoseSettings section={id} />
                {problem && <Callout level="error" text={problem.message} />}
                <Content />
              </Tabs.Content>
            ))}
          </Tabs.Root>
          <Dialog.Close asChild>
            <IconButton className="settings-close" icon={X} label="Close Settings" />
          </Dialog.Close>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
