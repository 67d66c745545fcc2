import path from 'node:path';
import { eventBodySchema } from '../../../src/protocol/events/events.ts';
import { scratchFolder } from '../../support/scratch.js';

export const saved = (content) => path.join(scratchFolder({ 'log.jsonl': content }), 'log.jsonl');

/** Imports a log, and makes its session the test's own. */
export async function adopt(session, file) {
  const [report] = await session.client.call('import.run', { paths: [file] });
  session.id = report.sessionId;
  session.events = (await session.call('session.subscribe', { after: 0 })).events;
  for (const event of session.events) eventBodySchema.parse(event);
  return report;
}

export const said = (session) => session.of('user.message').map((message) => message.text);
