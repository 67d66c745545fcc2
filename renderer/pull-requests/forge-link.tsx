import type { ReactNode } from 'react';

/** A forge or a stranger names the address, so only a web page is linked. The tooltip shows where it leads. */
export function ForgeLink({
  url = '',
  className,
  children,
}: {
  url?: string;
  className?: string;
  children: ReactNode;
}) {
  if (!/^https?:\/\//i.test(url)) return <span className={className}>{children}</span>;
  return (
    <a className={className} href={url} title={url} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}
