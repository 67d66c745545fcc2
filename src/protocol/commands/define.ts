import type { z } from 'zod';

export interface Command<Input extends z.ZodType = z.ZodType, Result = unknown> {
  input: Input;
  /** Never set: it only carries the type. */
  result?: Result;
}

/** `command(schema)<Result>()` declares what a command takes and what it returns. */
export const command =
  <Input extends z.ZodType>(input: Input) =>
  <Result = void>(): Command<Input, Result> => ({ input });
