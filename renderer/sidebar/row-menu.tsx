import { Ellipsis, type LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { type RefObject, useRef } from 'react';
import { IconButton } from '../controls/buttons.tsx';

export interface RowAction {
  label: string;
  icon: LucideIcon;
  /** The key that does the same on the row. */
  key?: string;
  run(): void;
}

interface RowMenuProps {
  actions: RowAction[];
  open: boolean;
  onOpenChange(open: boolean): void;
  row: RefObject<HTMLElement | null>;
  tabbable: boolean;
}

export function RowMenu({ actions, open, onOpenChange, row, tabbable }: RowMenuProps) {
  const chosen = useRef<RowAction>(undefined);
  // An action runs once the menu has given the focus back, since it may take the focus itself.
  const afterClosing = (event: Event) => {
    event.preventDefault();
    if (document.activeElement === document.body) row.current?.focus();
    chosen.current?.run();
    chosen.current = undefined;
  };
  return (
    <DropdownMenu.Root open={open} onOpenChange={onOpenChange} modal={false}>
      <DropdownMenu.Trigger asChild>
        <IconButton
          small
          className="session-menu"
          icon={Ellipsis}
          label="Session actions"
          tabIndex={tabbable ? 0 : -1}
        />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal container={row.current?.closest('nav')}>
        <DropdownMenu.Content
          className="menu row-menu"
          align="end"
          sideOffset={6}
          collisionPadding={8}
          onCloseAutoFocus={afterClosing}
        >
          {actions.map((action) => (
            <DropdownMenu.Item
              key={action.label}
              className="menu-item"
              onSelect={() => {
                chosen.current = action;
              }}
            >
              <action.icon />
              <span className="grow">{action.label}</span>
              {action.key && <kbd aria-hidden>{action.key}</kbd>}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
