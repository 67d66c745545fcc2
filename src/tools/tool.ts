import { z } from 'zod';
import type { ModelTarget } from '../models/target.ts';
import type { Folders } from '../platform/paths.ts';
import { prompt } from '../platform/prompt-files.ts';
import type { ApprovalRequest, Decision } from '../protocol/events/approvals.ts';
import type { ImageRef, Purpose, ToolSpec } from '../protocol/events/conversation.ts';
import type { FileDiff } from '../protocol/events/diff.ts';
import type { EventBody, SessionConfig, ToolResult } from '../protocol/events/events.ts';
import type { Settings } from '../protocol/settings.ts';
import { toolFacts } from '../protocol/tools.ts';
import type { Action, Rights } from '../safety/policy/actions.ts';

/**
 * A tool first prepares, which changes nothing and says what it would do. The policy judges that, the user may be
 * asked, and only then does it run. Its description and each argument's are sections of prompts/tools/NAME.md.
 */
export interface Tool<Schema extends z.ZodObject = z.ZodObject> {
  name: string;
  /** The arguments, without `intent`, which is added to every tool. */
  schema: Schema;
  grammar?: ToolSpec['grammar'];
  /** For a tool that is defined outside Sightline: all that a model is told of it, `intent` included. */
  spec?: ToolSpec;
  /** `mcp_call` reaches tools that a request does not list. This gives the real call to run in its place. */
  dispatch?(args: z.infer<Schema>): { tool: Tool; args: Record<string, unknown> } | undefined;
  /** A tool that cannot work with a model is not offered to it. */
  worksWith?(target: ModelTarget): boolean;
  /** Nobody has asked for this tool, so its arrival is not worth an epoch's cache and thinking. It joins the next. */
  unasked?: boolean;
  /** Reads run together, and a write runs alone. The other kinds take no lock, and delegations run together. */
  access: 'read' | 'write' | 'delegate' | 'none';
  /** The file, command or pattern shown under the narration. It also gets arguments that are still streaming. */
  subject(args: Partial<z.infer<Schema>>): string;
  /** Throws a ToolError when the call cannot work. */
  prepare(args: z.infer<Schema>, context: ToolContext): Prepared | Promise<Prepared>;
}

export interface Prepared {
  action: Action;
  /** Shown if the user is asked. */
  diffs?: FileDiff[];
  /** Whether the files have changed since the call was prepared, so that it would fail. */
  isStale?(): Promise<boolean>;
  /** Must stop soon after `context.signal` aborts; what it then returns within 100 ms is kept. */
  run(rights: Rights): Promise<ToolResult>;
}

export interface ToolContext extends Folders {
  sessionId: string;
  callId: string;
  settings: Settings;
  /** Returns the current configuration, which the user can change while the call runs. */
  config(): SessionConfig;
  signal: AbortSignal;
  vision: boolean;
  /** In characters. A longer output is saved to a file, and the model gets its head and tail. */
  outputLimit: number;
  /** The content hash of each file as the model last saw or wrote it, by real path. */
  seen: ReadonlyMap<string, string>;
  /** Translates a path as commands see it, such as one in their private /tmp, to the real one. */
  realPath?(given: string): string;
  record(event: EventBody): void;
  storeImage(bytes: Uint8Array, mediaType: string): ImageRef;
  /** The question is taken back, and resolves as cancelled, when `withdrawn` aborts. */
  ask(request: ApprovalRequest, withdrawn?: AbortSignal): Promise<Decision>;
  /** Judges something that came up while running, such as a redirect. Throws a ToolError when it is refused. */
  permit(action: Action, withdrawn?: AbortSignal): Promise<Rights>;
  /** Returns a test of whether the deny rules let a file be read. */
  readable(): (file: string) => boolean;
  /** One question to another model, outside the conversation. */
  consult(question: { model: string; purpose: Purpose; system: string; text: string }): Promise<string>;
}

/** A failure of the task, not of Sightline. The message goes to the model, worded so that it can correct itself. */
export class ToolError extends Error {
  constructor(
    message: string,
    /** A few words for the user: "no match", "not found". */
    readonly outcome: string,
    readonly status: ToolResult['status'] = 'error',
  ) {
    super(message);
  }
}

/** The user has said no, and perhaps why. */
export class Rejected extends ToolError {
  constructor(readonly reason: string) {
    super(prompt('calls', 'rejected', { reason }), 'rejected', 'rejected');
  }
}

/** What the model is told of a call that was not allowed. `why` is the reason for which the user was asked. */
export function rejection(decision: Exclude<Decision, { verdict: 'allow' }>, why: string): ToolError {
  switch (decision.verdict) {
    case 'reject':
      return new Rejected(decision.reason.trim());
    case 'unattended':
      return new ToolError(prompt('calls', 'unattended', { why }), 'rejected: no terminal to ask at', 'rejected');
    case 'cancelled':
      return new ToolError(prompt('calls', 'not-started'), 'not run', 'interrupted');
  }
}

type Definition<Schema extends z.ZodObject> = Omit<Tool<Schema>, 'subject'> & Partial<Pick<Tool<Schema>, 'subject'>>;

/** A tool that has no `subject` of its own shows the first of its arguments in the table of tools. */
export function defineTool<Schema extends z.ZodObject>(tool: Definition<Schema>): Tool<Schema> {
  const [main = ''] = toolFacts(tool.name).args ?? [];
  // Spreading would call the getters, some of which read a prompt file.
  return Object.assign(tool, {
    subject: tool.subject ?? ((args: Record<string, unknown>) => String(args[main] ?? '')),
  });
}

const specs = new WeakMap<Tool, ToolSpec>();

/** A tool as the model is told of it, with `intent` as its first, required argument. */
export function specOf(tool: Tool): ToolSpec {
  const spec = tool.spec ?? specs.get(tool) ?? describe(tool);
  specs.set(tool, spec);
  return spec;
}

function describe({ name, schema, grammar }: Tool): ToolSpec {
  const { properties = {}, required = [] } = z.toJSONSchema(schema, {
    io: 'input',
    // These bounds say next to nothing to a model, and cost tokens in every request. A call is still held to them.
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if ((jsonSchema.minimum ?? 0) <= 1) delete jsonSchema.minimum;
      delete jsonSchema.minLength;
      delete jsonSchema.pattern;
    },
  });
  const described = Object.entries(properties).map(([argument, shape]) => {
    const description = prompt(`tools/${name}`, `arg.${argument}`);
    return [argument, { ...(shape as object), ...(description && { description }) }];
  });
  const intent = { type: 'string', description: prompt('calls', 'intent') };
  return {
    name,
    description: prompt(`tools/${name}`),
    parameters: {
      type: 'object',
      properties: { intent, ...Object.fromEntries(described) },
      required: ['intent', ...required],
    },
    ...(grammar && { grammar }),
  };
}

/** The most text that one result lists: about 10,000 tokens. */
const mostCharacters = 40_000;
/** This many characters are reserved for the lines that say how to get more. */
const closingRoom = 400;

/** The characters that a result may list. Within them, it is not cut a second time and saved to a file. */
export const roomIn = ({ outputLimit }: ToolContext): number =>
  Math.max(Math.min(mostCharacters, outputLimit - closingRoom), closingRoom);

/** Counting stops here, so that a search of a whole disk ends. */
export const mostCounted = 10_000;

export function firstRows(rows: string[], most: number, context: ToolContext): string[] {
  let room = roomIn(context);
  return rows.slice(0, most).filter((row) => {
    room -= row.length + 1;
    return room >= 0;
  });
}
