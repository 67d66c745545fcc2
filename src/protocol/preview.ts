// The browser that a desktop window lends to the engine, for the preview pane and the `browser` tool.
//
// The window keeps one page for each session, a sub-agent's too, and one for the user who has no session yet. Pages
// share no cookies or storage. Every address here is as the engine's machine sees it, so the window of a remote project
// carries loopback addresses there, and never lets them reach its own computer.
import { z } from 'zod';

// biome-ignore format: A list of words reads best on one line.
export const browserActions = ['open', 'read', 'click', 'type', 'select', 'scroll', 'back', 'resize', 'screenshot'] as const;

/** The notice of what a page was refused begins with these words, by which the audit knows it. */
export const browserNotice = 'The browser blocked';

/** `ref` names an element in the structure that was last reported. */
export type BrowserAction =
  | { action: 'open'; url: string }
  | { action: 'read' | 'screenshot' | 'back' }
  | { action: 'click'; ref: string }
  /**
   * `text` replaces what the field holds, and then `key` is pressed, such as `Enter` or `Shift+Tab`. Without `ref`, both
   * go to the element that has the focus.
   */
  | { action: 'type'; ref?: string; text?: string; key?: string }
  /** `text` is an option's label or value. */
  | { action: 'select'; ref: string; text: string }
  /** Brings `ref` into view, or else moves the page by `pixels`, downwards if that is positive, or else by most of a screen. */
  | { action: 'scroll'; ref?: string; pixels?: number }
  | { action: 'resize'; width: number; height: number };

/** What the engine pushes to the window that has sent `preview.offer`. One page gets one action at a time. */
export type BrowserOrder =
  /** The window sends `preview.answer` with this id, once the page has settled. */
  | { type: 'act'; id: string; sessionId: string; act: BrowserAction }
  /** The engine no longer waits for this action. The window gives it up, and stops what the page is loading. */
  | { type: 'stop'; id: string; sessionId: string }
  /** No more actions will come for this page, as when a sub-agent has finished. */
  | { type: 'close'; sessionId: string };

/** The window cuts what it reports to these lengths. The engine cuts it further for the model. */
export const reportLimits = { structure: 200_000, line: 2000, lines: 100, base64: 3_000_000 };

const cutTo = (most: number) => z.string().transform((text) => text.slice(0, most));
const line = cutTo(reportLimits.line);
const lastOf = <Item extends z.ZodType>(item: Item) =>
  z.array(item).transform((items) => items.slice(-reportLimits.lines));

export const pageReportSchema = z.object({
  url: line,
  title: line,
  /** The HTTP status of the document. */
  status: z.int().optional(),
  viewport: z.object({ width: z.int(), height: z.int() }).optional(),
  /** An indented outline, an element to a line, as in `- button "Save" [ref=e3]`. A screenshot needs none. */
  structure: cutTo(reportLimits.structure).optional(),
  /** Console errors and uncaught exceptions since the last report. */
  errors: lastOf(line),
  /** Requests that have failed since the last report, less those that the engine refused. `why` may be `HTTP 404`. */
  failed: lastOf(z.object({ url: line, why: line })),
  /** What else has happened since then, such as a dialog that was dismissed or a download that was cancelled. */
  notes: lastOf(line).optional(),
  screenshot: z
    .object({ base64: z.base64().max(reportLimits.base64), mediaType: z.enum(['image/png', 'image/jpeg']) })
    .optional(),
});
export type PageReport = z.infer<typeof pageReportSchema>;

export const pageFaultSchema = z.object({
  /** Nothing is open yet; the `ref` is not on the page; the page did not load; or anything else. */
  code: z.enum(['no-page', 'no-element', 'not-loaded', 'failed']),
  /** A clause, such as `net::ERR_CONNECTION_REFUSED` or `another element covers it`. */
  cause: line.optional(),
});
export type PageFault = z.infer<typeof pageFaultSchema>;

/**
 * A verdict holds for the whole origin. The window may reuse one that allows for `verdictMs`, and reuses no refusal.
 * `addresses` are what the name led to when it was judged. They are absent for an address, or a name that only a proxy knows.
 */
export type OriginVerdict = { allowed: true; addresses?: string[] } | { allowed: false; why: string };

export const verdictMs = 1000;

/** A server that one of the project's commands or terminals listens on now. */
export interface OwnServer {
  url: string;
  port: number;
  terminalId: string;
  /** The command, or the name of the user's shell. */
  title: string;
  /** The session whose command it is. */
  sessionId?: string;
}

export interface BlockedOrigin {
  origin: string;
  /** A sentence for the user. */
  why: string;
  /** False for what a rule denies, and for what is never opened. */
  canAllow: boolean;
}
