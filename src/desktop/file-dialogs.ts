// The system's file dialogs that a page may open. A page never names a file to write.
import { dialog } from 'electron';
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

export async function pickModelFile({ browser }: AppWindow): Promise<string | undefined> {
  const filters = [{ name: 'GGUF models', extensions: ['gguf'] }];
  return (await dialog.showOpenDialog(browser, { filters, properties: ['openFile'] })).filePaths[0];
}

export async function exportSession(
  { browser, root, link }: AppWindow,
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
  if (file && root) await link.call('export.toFile', { session: sessionId, format, file });
}
