// A new window takes the size of the one that was closed last.
import fs from 'node:fs';
import path from 'node:path';
import { app, type BrowserWindow, screen } from 'electron';
import { z } from 'zod';

const sizeSchema = z.object({ width: z.int().positive(), height: z.int().positive() });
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

export function rememberSize(browser: BrowserWindow): void {
  const { width, height } = browser.getNormalBounds();
  try {
    fs.writeFileSync(sizeFile(), JSON.stringify({ width, height }));
  } catch (error) {
    // A full disk must not keep a window from closing.
    console.error(error);
  }
}
