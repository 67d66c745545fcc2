import { Popover } from 'radix-ui';

/** The floating part of a `Popover.Root`, drawn like a menu. */
export function PopoverMenu({ className, ...props }: Popover.PopoverContentProps) {
  return (
    <Popover.Portal>
      <Popover.Content className={`menu ${className}`} sideOffset={6} collisionPadding={8} {...props} />
    </Popover.Portal>
  );
}
