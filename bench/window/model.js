// A Chat Completions model that streams at a real model's pace. It checks and keeps nothing, so as to cost little.
import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { summaryHeadings } from '../../src/protocol/events/summary.ts';

const summary = summaryHeadings.map((heading) => `## ${heading}\n- Mend the rounding`).join('\n\n');
const otherReplies = { summary: { text: summary }, title: { text: 'Mend the rounding' } };

/** `nextReply()` gives `{ text?, call?: { name, args } }`. Each word of the text takes `msPerWord`. */
export async function startModel(nextReply, { msPerWord = 0 } = {}) {
  let calls = 0;
  const server = http.createServer(async (request, response) => {
    const { length } = await buffer(request);
    const { text = '', call } = otherReplies[request.headers['x-sightline-purpose']] ?? (await nextReply());
    const send = (chunk) => response.write(`data: ${JSON.stringify({ id: 'reply', ...chunk })}\n\n`);
    const say = (delta, finish = null) => send({ choices: [{ index: 0, delta, finish_reason: finish }] });
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const word of text.match(/\S+\s*/g) ?? []) {
      if (response.destroyed) return;
      say({ content: word });
      if (msPerWord) await sleep(msPerWord);
    }
    if (call) {
      const made = { name: call.name, arguments: JSON.stringify(call.args) };
      say({ tool_calls: [{ index: 0, id: `call_${++calls}`, type: 'function', function: made }] });
    }
    say({}, call ? 'tool_calls' : 'stop');
    send({ choices: [], usage: { prompt_tokens: Math.ceil(length / 4), completion_tokens: 50 } });
    response.end('data: [DONE]\n\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  return {
    args: ['--model', 'compatible/scripted', '--base-url', baseUrl, '--context-window', '200000', '--mode', 'auto'],
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
