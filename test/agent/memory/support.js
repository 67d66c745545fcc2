import { call } from '../../support/engine.js';

export const done = { text: 'Done.' };
export const remember = (text) => call('remember', { text });
export const listed = async (session) => (await session.call('memory.list')).memories;
export const results = (session) => session.of('tool.finished').map(({ outcome }) => outcome);
/** The notes on memories in the last request. */
export const memoryNotes = (session) =>
  session
    .lastSent('user')
    .flatMap((text) => text.match(/<sightline>\n(The user's m|M)emories.*?<\/sightline>/gs) ?? []);

/** Moves the test's session to a new one of the same project, in a new engine. */
export async function beginAnother(session) {
  session.id = undefined;
  await session.restart();
}

export async function turnWith(session, text, ...replies) {
  session.server.add(...replies, done);
  return session.turn(text);
}

export async function rejectWith(session, reason, reply = call('write', { path: 'dist/app.js', content: 'x' })) {
  session.server.add(reply, done);
  await session.send('Go on');
  await session.decide({ verdict: 'reject', reason });
  await session.idle();
}
