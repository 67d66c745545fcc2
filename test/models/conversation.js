// Holds a conversation with the scripted server through the real adapters, as the loop would.
import { onTestFinished } from 'vitest';
import { complete } from '../../src/models/complete.ts';
import { resolveTarget } from '../../src/models/target.ts';
import { callsOf } from '../../src/protocol/events/conversation.ts';
import { startScriptedServer } from '../support/scripted-server.js';
import { chatHosts } from '../support/scripted-server-chat.js';

export const wires = ['messages', 'responses', 'chat'];
export const hosts = [...wires, ...Object.keys(chatHosts)];

const schema = (name) => ({
  type: 'object',
  properties: { intent: { type: 'string' }, [name]: { type: 'string' } },
  required: ['intent', name],
});
const tools = [
  { name: 'read', description: 'Reads a file.', parameters: schema('path') },
  {
    name: 'apply_patch',
    description: 'Applies a patch.',
    parameters: schema('patch'),
    grammar: { argument: 'patch', lark: 'start: /.+/s' },
  },
];

export const read = (path) => ({ name: 'read', args: { intent: `Reading ${path}`, path } });
export const text = (words) => ({ type: 'text', text: words });
export const image = { type: 'image', mediaType: 'image/png', base64: 'aW1hZ2U=' };

export async function serve(script, options) {
  const server = await startScriptedServer(script, options);
  onTestFinished(() => server.close());
  return server;
}

export class Conversation {
  messages = [{ role: 'user', content: [text('Fix the test.')] }];
  system = 'You are a coding agent.';
  deltas = [];
  retries = [];

  constructor(server, host, id) {
    this.server = server;
    this.target = resolveTarget(server.model(host, id), {});
  }

  newEpoch() {
    this.system += ' Anew.';
    this.messages = this.messages.map((sent) => (sent.role === 'assistant' ? { ...sent, earlierEpoch: true } : sent));
  }

  switchTo(host, id) {
    this.target = resolveTarget(this.server.model(host, id), {});
    this.newEpoch();
  }

  say(...content) {
    this.messages.push({ role: 'user', content });
  }

  /** Takes a step, stores the reply as JSON, and answers each of its calls with `result`. */
  async step({ request, result = [text('ok')], ...options } = {}) {
    const { system, messages } = this;
    const reply = await complete(
      this.target,
      { purpose: 'step', system, tools, encoding: 'native', messages, cacheKey: 'session', ...request },
      {
        key: this.server.key,
        signal: new AbortController().signal,
        backoffMs: 1,
        onDelta: (delta) => this.deltas.push(delta),
        onRetry: (retry) => this.retries.push(retry),
        ...options,
      },
    );
    const { origin, parts, native } = JSON.parse(JSON.stringify(reply));
    messages.push({ role: 'assistant', origin, parts, native, earlierEpoch: false });
    for (const { callId, name } of callsOf(parts)) {
      messages.push({ role: 'tool', callId, name, content: result, isError: false });
    }
    return reply;
  }

  /** What a step throws. */
  failure(options) {
    return this.step(options).then(
      () => Promise.reject(new Error('The step succeeded.')),
      (error) => error,
    );
  }
}
