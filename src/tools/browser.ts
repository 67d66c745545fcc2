// The `browser` tool, which drives the session's page in a desktop window.
import { prepareImage } from '../platform/images.ts';
import { isInside } from '../platform/paths.ts';
import type { ToolResult } from '../protocol/events/events.ts';
import type { BrowserAction, PageReport } from '../protocol/preview.ts';
import { browserNotice } from '../protocol/preview.ts';
import { causeOf } from '../protocol/problem.ts';
import { oneLine } from '../protocol/text/wording.ts';
import { type Redactor, redactJson } from '../safety/secrets/redact.ts';
import { actionOf, type BrowserArguments, browserSchema, say, subjectOf } from './browser/arguments.ts';
import { asForwarded, serverAt } from './browser/own-servers.ts';
import { Blocked, type Policy } from './browser/page-gate.ts';
import { blockedWords, pageOutcome, pageWords } from './browser/page-words.ts';
import { type Answer, answerSeconds, type SharedBrowser } from './browser/shared-browser.ts';
import { defineTool, roomIn, type Tool, type ToolContext, ToolError } from './tool.ts';

interface Services {
  sessionId: string;
  browser: SharedBrowser;
  policy: Policy;
  worthOffering(): boolean;
  redactor(): Promise<Redactor>;
}

const faultOutcomes: Record<NonNullable<Answer['fault']>['code'], string> = {
  'no-page': 'no page is open',
  'no-element': 'no such element',
  'not-loaded': 'did not load',
  failed: 'failed',
  'no-window': 'no window',
  'window-closed': 'the window closed',
  'no-answer': 'timed out',
};

/** No window should show any other kind of address. If one does, the model is told nothing of the page. */
const readable = /^(https?:|blob:|about:blank|chrome-error:|$)/;

/** A screenshot's report has no structure, in which to look for secrets, so the page is read after it. */
async function drive(act: BrowserAction, { browser }: Services, { sessionId, signal }: ToolContext): Promise<Answer> {
  const answer = await browser.act(sessionId, act, signal);
  const { report } = answer;
  if (!report?.screenshot || report.structure !== undefined) return answer;
  const { report: read, fault } = await browser.act(sessionId, { action: 'read' }, signal);
  if (!read || fault) return { fault };
  const [errors, failed] = [report.errors.concat(read.errors), report.failed.concat(read.failed)];
  return { report: { ...report, structure: read.structure, errors, failed } };
}

/** Returns where the address leads, and what the model should know of that, once the policy has let it through. */
async function admitted(address: string, { browser, policy }: Services, { sessionId, root }: ToolContext) {
  const servers = await browser.servers();
  const url = asForwarded(new URL(address), servers, sessionId);
  await browser
    .gateOf(sessionId)
    .admitNamed(url, policy)
    .catch((error) => {
      if (!(error instanceof Blocked)) throw error;
      throw (
        error.refusal ??
        new ToolError(say('not-opened', { url, why: error.message, canAllow: !!error.grant }), 'not opened')
      );
    });
  const folder = serverAt(url, servers)?.cwd ?? root;
  const remarks = [
    url.href === address ? '' : say('forwarded', { url }),
    isInside(root, folder) ? '' : say('elsewhere', { folder }),
  ];
  return { url: url.href, remarks };
}

async function screenshotOf(
  { screenshot, structure = '' }: PageReport,
  redact: Redactor,
  context: ToolContext,
): Promise<Pick<ToolResult, 'output' | 'images'>> {
  if (!screenshot) throw new ToolError(say('failed', { cause: 'the window sent no picture' }), 'failed');
  if (redact(structure) !== structure) throw new ToolError(say('shows-secret'), 'the page shows a secret', 'denied');
  const image = await prepareImage(Buffer.from(screenshot.base64, 'base64')).catch((error) => {
    throw new ToolError(say('failed', { cause: causeOf(error) }), 'failed');
  });
  return {
    output: say(context.vision ? 'screenshot' : 'no-vision'),
    images: [context.storeImage(image.bytes, image.mediaType)],
  };
}

async function perform(wanted: BrowserAction, offset: number, services: Services, context: ToolContext) {
  const { sessionId } = context;
  const gate = services.browser.gateOf(sessionId);
  const remarks: string[] = [];
  const { report, fault } = await gate.asking(context.permit, async (withdraw) => {
    let act = wanted;
    if (act.action === 'open') {
      const place = await admitted(act.url, services, context);
      remarks.push(...place.remarks);
      act = { ...act, url: place.url };
    }
    const answer = await drive(act, services, context);
    if (!answer.report) withdraw();
    else if (gate.isAsking) remarks.push(say('still-asking'));
    return answer;
  });

  const redact = await services.redactor();
  const blocked = redactJson(gate.takeBlocked(), redact);
  const news = blocked.filter(({ isNews }) => isNews).map(({ origin, why }) => `${origin}: ${why}`);
  if (news.length > 0)
    context.record({ type: 'notice', level: 'warning', text: oneLine(`${browserNotice} ${news.join(' ')}`, 1000) });
  remarks.push(blockedWords(blocked));
  const told = (...texts: string[]) => [...texts, ...remarks].filter(Boolean).join('\n\n');

  if (report && !readable.test(report.url)) throw new ToolError(say('not-web'), 'not a web page', 'denied');
  const page = report && redactJson({ ...report, screenshot: undefined }, redact);
  if (page?.structure) services.browser.structures.set(sessionId, page.structure);
  const room = roomIn(context) - told().length;
  if (fault || !page) {
    const { code, cause = '' } = fault ?? { code: 'failed' };
    const words = say(code, { cause: oneLine(redact(cause), 300), seconds: answerSeconds });
    throw new ToolError(told(words, page ? pageWords(page, { room }) : ''), faultOutcomes[code]);
  }
  const outcome = pageOutcome(page, blocked.length, wanted.action === 'screenshot');
  if (wanted.action !== 'screenshot') return { output: told(pageWords(page, { room, offset })), outcome };
  const { output, images } = await screenshotOf(report, redact, context).catch((error: ToolError) => {
    throw new ToolError(told(error.message), error.outcome, error.status);
  });
  return { output: told(output, pageWords({ ...page, structure: '' }, { room })), outcome, images };
}

export function browserTool(services: Services): Tool {
  const subject = (args: Partial<BrowserArguments>) =>
    subjectOf(args, services.browser.structures.get(services.sessionId));
  return defineTool({
    name: 'browser',
    schema: browserSchema,
    access: 'none',
    unasked: true,
    worksWith: services.worthOffering,
    subject,
    prepare(args, context) {
      const act = actionOf(args);
      if (!services.browser.isOffered) throw new ToolError(say('no-window'), faultOutcomes['no-window']);
      const offset = act.action === 'read' ? Math.max(args.offset ?? 0, 0) : 0;
      return {
        action: { type: 'browser', act: act.action, subject: subject(args) },
        run: async () => ({ status: 'ok', ...(await perform(act, offset, services, context)) }),
      };
    },
  });
}
