// What the app does about errors that nothing catches, and about its processes that crash.
import path from 'node:path';
import { app, BrowserWindow, dialog, type MessageBoxOptions, session, shell, type WebContents } from 'electron';
import { logCrashedChildren, logFile, reportProblem, writeLog } from '../platform/app-log.ts';

/** Without a parent window, a message box holds up the main process on some systems, and every turn with it. */
async function ask(options: MessageBoxOptions): Promise<number> {
  const window = BrowserWindow.getFocusedWindow() ?? BrowserWindow.getAllWindows()[0];
  return (await (window ? dialog.showMessageBox(window, options) : dialog.showMessageBox(options))).response;
}

async function tellOfBug(cause: string): Promise<void> {
  await app.whenReady();
  const advice = 'Your sessions are saved. If something has stopped working, quit Sightline and start it again.';
  const response = await ask({
    type: 'warning',
    message: 'Sightline met an error',
    detail: `${cause.slice(0, 500)}\n\n${advice}`,
    buttons: ['Continue', 'Show the Log'],
    cancelId: 0,
  });
  if (response === 1) shell.showItemInFolder(logFile());
}

function logPageFailures(page: WebContents): void {
  page.on('render-process-gone', (_event, { reason, exitCode }) => {
    if (reason !== 'clean-exit') writeLog(`page ended: ${reason}, exit code ${exitCode}`);
  });
  page.on('unresponsive', () => writeLog('page is not responding'));
  page.on('preload-error', (_event, _file, error) => reportProblem('preload', error));
  page.on('console-message', ({ level, message, sourceId, lineNumber }) => {
    if (level !== 'error') return;
    const kind = /^(?:Uncaught )?(?:\(in promise\) )?[A-Za-z]{0,20}Error\b/.exec(message)?.[0] ?? 'error';
    writeLog(`page: ${kind} at ${sourceId.startsWith('file:') ? path.basename(sourceId) : 'no file'}:${lineNumber}`);
  });
}

/** The app goes on after an uncaught error: the ledger is written in transactions, and other turns may be running. */
export function watchForFailures(): void {
  logCrashedChildren();
  // A previewed page has a session of its own, and its failures are not Sightline's.
  app.on('web-contents-created', (_event, page) => page.session === session.defaultSession && logPageFailures(page));
  app.on('child-process-gone', (_event, { type, reason, exitCode }) => {
    if (reason !== 'clean-exit') writeLog(`${type} process ended: ${reason}, exit code ${exitCode}`);
  });
  // The terminal that started the app may be long gone.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

  const told = new Set<string>();
  let showing = false;
  const survive = (error: unknown) => {
    const { message } = reportProblem('uncaught', error);
    console.error(error);
    if (showing || told.has(message)) return;
    told.add(message);
    showing = true;
    tellOfBug(message)
      .catch(console.error)
      .finally(() => {
        showing = false;
      });
  };
  process.on('uncaughtException', survive).on('unhandledRejection', survive);
}
