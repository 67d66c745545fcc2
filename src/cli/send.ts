import type { EngineLink } from '../protocol/engine-link.ts';
import { withLinkThenHeld } from './held.ts';
import { clientName, isAtTerminal, parseSessionArguments, withSession } from './live-session.ts';
import { readPrompt, runTurn } from './run.ts';

/** `sightline send`: steers a running turn at its next step, or runs a new one as `run --resume` does. */
export async function send(args: string[]): Promise<number> {
  const { name, words, options } = parseSessionArguments('send', args, [
    'json',
    'trust',
    'container-sandbox',
    'lend-keys',
  ]);
  const prompt = await readPrompt(words);
  const connection = { options, attended: isAtTerminal(), watchesOnly: true, name: clientName('send') };
  const work = async (link: EngineLink, sessionId: string) => {
    const { events: earlier } = await link.call('session.page', { sessionId });
    return runTurn(link, connection, { sessionId, earlier, isResumed: true }, { ...prompt, steers: true });
  };
  return withSession(name, connection, work, withLinkThenHeld);
}
