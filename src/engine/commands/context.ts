import { isUtf8 } from 'node:buffer';
import { breakdown } from '../../context/breakdown.ts';
import { Replay } from '../../context/replay.ts';
import { requestBody } from '../../models/request-body.ts';
import { resolveTarget } from '../../models/target.ts';
import { CacheReport, cacheReportEvents } from '../../protocol/cache-report.ts';
import type { contextCommands } from '../../protocol/commands/context.ts';
import { Problem } from '../../protocol/problem.ts';
import { isSecretPath } from '../../safety/secrets.ts';
import { matchFiles } from '../../workspace/file-search.ts';
import { imageType, prepareImage } from '../../workspace/images.ts';
import type { Handlers } from './caller.ts';

const largestText = 200_000;

export const contextHandlers: Handlers<typeof contextCommands> = {
  async 'context.read'({ sessionId }, { project, ledger }) {
    const report = new CacheReport();
    for await (const event of ledger.scan(sessionId, cacheReportEvents)) report.add(event);
    const { log, summaries } = project.session(sessionId);
    const limits = summaries.limits();
    return {
      limits: limits && { window: limits.window, trigger: limits.trigger },
      parts: breakdown(log.conversation),
      steps: report.steps,
    };
  },

  'context.request'({ sessionId, seq }, { project, ledger }) {
    const events = ledger.events(project.session(sessionId).log.id);
    const step = events.find((event) => event.seq === seq);
    if (step?.type !== 'model.replied' || !step.request)
      throw new Problem('step.unknown', 'No request is stored for that step.');
    const { after, effort, hash: stored } = step.request;
    const { requests, conversation } = new Replay(
      events.filter((event) => event.seq <= after),
      ledger.blobs,
    );
    const { body, hash } = requests.next();
    const { provider, model, host } = step.origin;
    const choice = {
      name: `${provider}/${model}`,
      baseUrl: `http://${host}`,
      contextWindow: conversation.epoch?.contextWindow,
    };
    const target = { ...resolveTarget(choice, {}), origin: step.origin };
    const sent = requestBody(target, { ...body, purpose: 'step', effort, cacheKey: sessionId });
    return { body: JSON.stringify(sent, null, 2), hash: stored, verified: hash === stored };
  },

  async 'attachment.add'({ name, base64 }, { project, ledger, home }) {
    const bytes = Buffer.from(base64, 'base64');
    const refuse = (cause: string) => new Problem('attachment.refused', `${name} was not attached: ${cause}`);
    if (imageType(bytes)) {
      const image = await prepareImage(bytes).catch((error: Error) => Promise.reject(refuse(error.message)));
      return { name, blob: ledger.blobs.put(image.bytes), mediaType: image.mediaType };
    }
    if (isSecretPath(`${project.root}/${name}`, home)) throw refuse('it is a secret file.');
    if (bytes.includes(0) || !isUtf8(bytes))
      throw refuse('it is neither a PNG, JPEG, GIF or WebP image nor UTF-8 text.');
    if (bytes.length > largestText)
      throw refuse('it is over 200 KB. Give its path instead, and the agent reads what it needs.');
    const redact = await project.bench.secrets.redactor();
    return {
      name,
      blob: ledger.blobs.put(Buffer.from(redact(new TextDecoder().decode(bytes)))),
      mediaType: 'text/plain',
    };
  },

  'files.search': ({ query }, { project }) => matchFiles(project.root, query),
};
