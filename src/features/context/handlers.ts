import { isUtf8 } from 'node:buffer';
import { attachForgeText } from '../../agent/messages/forge-text.ts';
import { limitsFor } from '../../agent/session/limits.ts';
import type { Session } from '../../agent/session/session.ts';
import { breakdown } from '../../context/breakdown.ts';
import { Conversation } from '../../context/conversation.ts';
import { Requests } from '../../context/requests.ts';
import { withoutBlocking } from '../../ledger/event-reader.ts';
import { costOf, modelInfo } from '../../models/catalogue.ts';
import { requestBody } from '../../models/complete.ts';
import { resolveTarget } from '../../models/target.ts';
import { imageType, prepareImage } from '../../platform/images.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { contextCommands } from '../../protocol/commands/context.ts';
import { largestAttachmentMb } from '../../protocol/limits.ts';
import { Problem } from '../../protocol/problem.ts';
import { isSecretPath } from '../../safety/secrets/secret-files.ts';
import type { Handlers } from '../caller.ts';

const largestText = 200_000;

/** About how long a summary is, in tokens. */
const usualSummary = 1000;

function updateCost({ log }: Session): number | undefined {
  const { config, usage } = log.state;
  if (!config.model || !log.state.epoch) return undefined;
  const { tokens } = log.conversation;
  const cacheRead = usage.cacheRead > 0 ? tokens : 0;
  return costOf(modelInfo(config.model.name), {
    input: tokens - cacheRead,
    cacheRead,
    cacheWrite: 0,
    output: usualSummary,
  });
}

export const contextHandlers: Handlers<typeof contextCommands> = {
  async 'context.read'({ sessionId }, { project }) {
    const session = project.session(sessionId);
    const parts = breakdown(await session.log.load());
    const limits = limitsFor(session);
    return {
      limits: limits && { window: limits.window, trigger: limits.trigger },
      parts,
      updateCost: updateCost(session),
    };
  },

  async 'context.steps'({ sessionId, count }, { project }) {
    const { steps, totals } = await project.session(sessionId).log.folds.cache.load();
    return { steps: steps.slice(-count), totals: { ...totals } };
  },

  async 'context.request'({ sessionId, seq }, { project, ledger }) {
    const { reader } = project.session(sessionId).log;
    const step = reader.at(seq);
    if (step?.type !== 'model.replied' || !step.request)
      throw new Problem('step.unknown', 'No request is stored for that step.');
    const { after, effort, hash: stored } = step.request;
    const conversation = new Conversation();
    for await (const event of withoutBlocking(reader.branch({}, after))) conversation.add(event);
    const { body, hash } = new Requests(conversation, ledger.blobs).next();
    const { provider, model, host, wire } = step.origin;
    const choice = {
      name: `${provider}/${model}`,
      baseUrl: `http://${host}`,
      contextWindow: conversation.epoch?.contextWindow,
    };
    // The settings may have changed since, so the step's own record stands in for them.
    const then = { [provider]: { baseUrl: choice.baseUrl, wire: wire === 'local' ? undefined : wire } };
    const target = { ...resolveTarget(choice, { providers: then }), origin: step.origin };
    const sent = requestBody(target, { ...body, purpose: 'step', effort, cacheKey: sessionId });
    return { body: JSON.stringify(sent, null, 2), hash: stored, verified: hash === stored };
  },

  'attachment.addElement': ({ sessionId, ...element }, { project }) =>
    attachForgeText(project.workdirOf(sessionId), {
      name: 'Element',
      caption: `${element.role} ${element.name}`,
      text: prompt('forge-text', 'element', element),
    }),

  async 'attachment.add'({ name, base64 }, { project, ledger, home }) {
    const bytes = Buffer.from(base64, 'base64');
    const refuse = (cause: string) => new Problem('attachment.refused', `${name} was not attached: ${cause}`);
    if (bytes.length > largestAttachmentMb * 1e6) throw refuse(`it is over ${largestAttachmentMb} MB.`);
    if (imageType(bytes)) {
      const image = await prepareImage(bytes).catch((error: Error) => Promise.reject(refuse(error.message)));
      return { name, blob: ledger.blobs.put(image.bytes), mediaType: image.mediaType };
    }
    if (isSecretPath(`${project.root}/${name}`, home)) throw refuse('it is a secret file.');
    if (bytes.includes(0) || !isUtf8(bytes))
      throw refuse('it is neither a PNG, JPEG, GIF or WebP image nor UTF-8 text.');
    if (bytes.length > largestText)
      throw refuse('it is over 200 KB. Give its path instead, and the agent reads what it needs.');
    const redact = await project.workdir.secrets.redactor();
    return {
      name,
      blob: ledger.blobs.put(Buffer.from(redact(new TextDecoder().decode(bytes)))),
      mediaType: 'text/plain',
    };
  },
};
