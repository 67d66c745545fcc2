// The system's file dialogs for import and export. A page never names a file to write.
import { dialog } from 'electron';
import { inWorker } from '../features/in-worker.ts';
import { sightlineHome } from '../platform/app-paths.ts';
import type { desktopCommands } from '../protocol/commands/desktop.ts';
import type { InputOf } from '../protocol/commands/index.ts';
import type { AppWindow } from './app-window.ts';

const filters = {
  markdown: { name: 'Markdown', extensions: ['md'] },
  jsonl: { name: 'JSON Lines', extensions: ['jsonl'] },
};

export async function pickLogs({ browser }: AppWindow): Promise<string[]> {
  const { filePaths } = await dialog.showOpenDialog(browser, {
    title: 'Import Sessions',
    filters: [filters.jsonl],
    properties: ['openFile', 'multiSelections', 'showHiddenFiles'],
  });
  return filePaths;
}

export async function exportSession(
  { browser, client: { root } }: AppWindow,
  { sessionId, title, format }: InputOf<(typeof desktopCommands)['window.exportSession']>,
): Promise<void> {
  const name =
    title
      .match(/[\p{L}\p{N}]+/gu)
      ?.join('-')
      .toLowerCase() ?? 'session';
  const { filePath: file } = await dialog.showSaveDialog(browser, {
    title: 'Export Session',
    defaultPath: `${name}.${filters[format].extensions[0]}`,
    filters: [filters[format]],
    properties: ['showOverwriteConfirmation', 'createDirectory'],
  });
  if (file && root) await inWorker('exportToFile', { home: sightlineHome(), root, session: sessionId, format, file });
}
