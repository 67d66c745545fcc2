import { Check, Copy, type LucideIcon } from 'lucide-react';
import { type ComponentProps, useState } from 'react';
import { attempt } from '../state/alert.ts';

export function Button({ primary, ...props }: ComponentProps<'button'> & { primary?: boolean }) {
  return <button type="button" className={primary ? 'button primary' : 'button'} {...props} />;
}

interface IconButtonProps extends ComponentProps<'button'> {
  icon: LucideIcon;
  label: string;
  small?: boolean;
}

export function IconButton({ icon: Icon, label, small, className = '', ...props }: IconButtonProps) {
  const classes = `icon-button ${small ? 'small' : ''} ${className}`;
  return (
    <button type="button" className={classes} aria-label={label} title={label} {...props}>
      <Icon />
    </button>
  );
}

/** The button shows while the pointer or the focus is inside the nearest `.copyable`. */
export function CopyButton({
  text,
  label,
  icon = Copy,
  ...props
}: Partial<IconButtonProps> & { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <IconButton
      className="copy"
      icon={copied ? Check : icon}
      label={copied ? 'Copied' : label}
      onClick={() => attempt(copy())}
      {...props}
    />
  );
}

export function LinkButton({ className = '', ...props }: ComponentProps<'button'>) {
  return <button type="button" className={`link ${className}`} {...props} />;
}
