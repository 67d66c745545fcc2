// One hook as a settings file writes it, in Claude Code's format.
import { z } from 'zod';

export const variablesSchema = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String));

export const handlerSchema = z.looseObject({
  type: z.string().default('command'),
  command: z.string().default(''),
  timeout: z.coerce.number().positive().nullish(),
  args: z.array(z.union([z.string(), z.number()]).transform(String)).optional(),
  env: variablesSchema.optional(),
});

/** Trust is bound to an entry's JSON, so a field that the file leaves out must stay undefined. */
export interface HookEntry {
  event: string;
  matcher: string;
  type: string;
  command: string;
  timeout?: number | null;
  args?: string[];
  env?: Record<string, string>;
  if?: string;
  onFailure?: 'block' | 'continue';
  /** Claude Code runs it in the background, where it decides nothing. */
  async?: true;
  /** The fields, or values of fields, that Sightline does not understand. */
  unknown?: string[];
  /** Why this event's hooks cannot be read. The entry then stands for all of them. */
  unreadable?: string;
}

/** These fields do not affect what runs, or when. Claude Code ignores `once` in a settings file. */
const isRemark = (name: string) =>
  /^(statusMessage|once|description|name|id|_?comment.*|\$comment|\/\/.*|#.*)$/i.test(name);

const understood: Record<string, z.ZodType> = {
  if: z.string(),
  onFailure: z.enum(['block', 'continue']),
  async: z.boolean(),
  asyncRewake: z.boolean(),
  shell: z.literal('bash'),
};

/** `ofGroup` lists the unexpected fields beside `matcher` and `hooks`. */
export function entryOf(
  { event, matcher }: Pick<HookEntry, 'event' | 'matcher'>,
  { type, command, timeout, args, env, ...rest }: z.infer<typeof handlerSchema>,
  ofGroup: string[],
): HookEntry {
  const others = Object.entries(rest).flatMap(([name, value]) => {
    if (!Object.hasOwn(understood, name)) return isRemark(name) ? [] : [`"${name}"`];
    return understood[name]?.safeParse(value).success ? [] : [`"${name}": ${JSON.stringify(value)}`];
  });
  const unknown = [...others, ...ofGroup.filter((name) => !isRemark(name)).map((name) => `"${name}" beside "hooks"`)];
  return {
    event,
    matcher,
    type,
    command,
    timeout,
    args,
    env,
    if: (typeof rest.if === 'string' && rest.if.trim()) || undefined,
    onFailure: rest.onFailure === 'block' || rest.onFailure === 'continue' ? rest.onFailure : undefined,
    async: rest.async === true || rest.asyncRewake === true || undefined,
    unknown: unknown.length > 0 ? unknown : undefined,
  };
}
