import '@fontsource-variable/inter/wght.css';
import '@fontsource-variable/inter/wght-italic.css';
import '@fontsource-variable/jetbrains-mono/wght.css';
import './base.css';
import { createRoot } from 'react-dom/client';
import { App } from './app/app.tsx';
import { start } from './app/start.ts';
import { ErrorBoundary } from './controls/error-boundary.tsx';

const opened = await start();
const root = document.getElementById('root');
if (root)
  createRoot(root).render(
    <ErrorBoundary>
      <App {...opened} />
    </ErrorBoundary>,
  );
