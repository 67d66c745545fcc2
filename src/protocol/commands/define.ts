import type { z } from 'zod';
import { causeOf, Problem, sentence } from '../problem.ts';

export interface Command<Input extends z.ZodType = z.ZodType, Result = unknown> {
  input: Input;
  /** This is never set. It only carries the type. */
  result?: Result;
  hostOnly?: true;
}

/** `command(schema)<Result>()` declares what a command takes and what it returns. A window's page may send it. */
export const command =
  <Input extends z.ZodType>(input: Input) =>
  <Result = void>(): Command<Input, Result> => ({ input });

/**
 * Declares a command for the command line and the Electron main process, which no page may send.
 * Use it for a command that no page needs, above all for one that takes a path or reaches another project.
 */
export const hostCommand =
  <Input extends z.ZodType>(input: Input) =>
  <Result = void>(): Command<Input, Result> & { hostOnly: true } => ({ input, hostOnly: true });

/** Returns a function that checks a command's name and input, and then calls its handler. */
export function dispatcher<Caller>(
  commands: Record<string, Command>,
  handlers: Record<string, (input: never, caller: Caller) => unknown>,
) {
  return async (name: string, input: unknown, caller: Caller): Promise<unknown> => {
    const found = Object.hasOwn(commands, name) && commands[name];
    if (!found) throw new Problem('command.unknown', `There is no command ${name}.`);
    const parsed = found.input.safeParse(input);
    if (!parsed.success) throw new Problem('command.invalid', sentence(causeOf(parsed.error)));
    return handlers[name]?.(parsed.data as never, caller);
  };
}
