import { z } from 'zod';
import { command } from './define.ts';

/** A session, and with `match` a place in it. */
const destinationSchema = z.object({
  sessionId: z.string(),
  match: z.object({ seq: z.int(), phrase: z.string() }).optional(),
});
export type Destination = z.infer<typeof destinationSchema>;

/** Served by the Electron main process itself. */
export const paletteCommands = {
  /** Does what a click on this item of the native menu does. */
  'window.runAction': command(z.object({ action: z.string() }))(),
  /** Opens or raises the window of another project, at a place. */
  'window.goTo': command(z.object({ root: z.string(), destination: destinationSchema }))(),
  /** Where another window has sent this one, once. A new window's page is not there yet to hear a push. */
  'window.takeDestination': command(z.object({}))<Destination | undefined>(),
};
