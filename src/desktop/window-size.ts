// A new window takes the size of the one that was closed last, and is maximised if that was.
import fs from 'node:fs';
import path from 'node:path';
import { app, type BrowserWindow, screen } from 'electron';
import { z } from 'zod';

const sizeSchema = z.object({
  width: z.int().positive(),
  height: z.int().positive(),
  maximised: z.boolean().optional(),
});
const sizeFile = () => path.join(app.getPath('userData'), 'size.json');

function storedSize(): z.infer<typeof sizeSchema> {
  try {
    return sizeSchema.parse(JSON.parse(fs.readFileSync(sizeFile(), 'utf8')));
  } catch {
    return { width: 1360, height: 860 };
  }
}

export function rememberedSize(): z.infer<typeof sizeSchema> {
  const { width, height } = storedSize();
  const room = screen.getPrimaryDisplay().workAreaSize;
  return { width: Math.min(width, room.width), height: Math.min(height, room.height) };
}

/** Maximises a new window if the last was, and stores its size when it closes. */
export function keepSize(browser: BrowserWindow): void {
  if (storedSize().maximised) browser.maximize();
  browser.on('close', () => rememberSize(browser));
}

function rememberSize(browser: BrowserWindow): void {
  const { width, height } = browser.getNormalBounds();
  try {
    fs.writeFileSync(sizeFile(), JSON.stringify({ width, height, maximised: browser.isMaximized() }));
  } catch (error) {
    // A full disk must not keep a window from closing.
    console.error(error);
  }
}
