import '@fontsource-variable/inter/wght.css';
import '@fontsource-variable/inter/wght-italic.css';
import '@fontsource-variable/jetbrains-mono/wght.css';
import './base.css';
import { createRoot } from 'react-dom/client';
import { App } from './app/app.tsx';
import { start } from './app/start.ts';
import { Callout } from './controls/callout.tsx';
import { ErrorBoundary } from './controls/error-boundary.tsx';

/** To a page loaded from a file, `'self'` is every file on the computer. A policy that is added cannot be taken away. */
function forbidConnections(): void {
  const policy = { httpEquiv: 'Content-Security-Policy', content: "connect-src 'none'" };
  document.head.append(Object.assign(document.createElement('meta'), policy));
}

async function show(container: HTMLElement): Promise<void> {
  const root = createRoot(container);
  if (window.sightline) forbidConnections();
  else {
    const browser = await import('./browser/enter.tsx').catch(() => undefined);
    if (!browser)
      return root.render(
        <Callout level="error" text="This page did not load whole. Check the connection, and reload." />,
      );
    await browser.enter(root);
  }
  const opened = await start();
  root.render(
    <ErrorBoundary>
      <App {...opened} />
    </ErrorBoundary>,
  );
}

// The browser's code imports from this file's chunk, so a top-level await would wait for itself.
const container = document.getElementById('root');
if (container) void show(container);
