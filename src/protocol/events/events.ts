// What the ledger stores and `sightline run --json` prints. Types and fields may be added, never changed.

import { z } from 'zod';
import { sourceSchema } from '../web-search.ts';
import { approvalRequestSchema, decisionSchema, modeSchema } from './approvals.ts';
import { attachmentSchema, mentionSchema } from './attachments.ts';
import { auditEvents, receiptLineSchema } from './audit.ts';
import { changeEvents } from './changes.ts';
import { codeErrorEvents } from './code-errors.ts';
import { imageRefSchema, replySchema, toolSpecSchema } from './conversation.ts';
import { fileDiffSchema } from './diff.ts';
import { hookResultSchema } from './extensions.ts';
import { memoryEvents } from './memory.ts';
import { effortSchema, modelChoiceSchema, originSchema, usageSchema } from './models.ts';
import { runnerSchema } from './runner.ts';
import { revisionSchema } from './summary.ts';

export const sessionConfigSchema = z.object({
  /** Absent until the user has chosen one. */
  model: modelChoiceSchema.optional(),
  /** Absent for the model's default. */
  effort: effortSchema.optional(),
  mode: modeSchema,
  /** Absent to route by the model's id. */
  dialect: z.string().optional(),
});
export type SessionConfig = z.infer<typeof sessionConfigSchema>;

export const narrationSchema = z.object({ text: z.string(), source: z.enum(['channel', 'text', 'intent', 'derived']) });
export type Narration = z.infer<typeof narrationSchema>;

export const todoSchema = z.object({ text: z.string(), status: z.enum(['pending', 'active', 'done']) });
export type Todo = z.infer<typeof todoSchema>;

export const deliverySchema = z.enum(['queue', 'interject']);
export type Delivery = z.infer<typeof deliverySchema>;

const toolResultSchema = z.object({
  status: z.enum(['ok', 'error', 'rejected', 'denied', 'interrupted']),
  /** What the model is told. */
  output: z.string(),
  /** The fact shown beside the call: "12 matches", "exit 1", "+2 −1". */
  outcome: z.string(),
  images: z.array(imageRefSchema).optional(),
  diffs: z.array(fileDiffSchema).optional(),
  /** The pages that a web search found. */
  sources: z.array(sourceSchema).optional(),
  /** From another agent's log, the whole of a test file as it was before this edit. */
  original: z.string().optional(),
  /** The content hash of each file that the model has now seen or written, by real path. Empty if it was edited unread. */
  seen: z.record(z.string(), z.string()).optional(),
  exitCode: z.int().optional(),
  /** Each pipeline that ran, in order: where it starts in the command's text, and the exit code of each stage. */
  pipelines: z.array(z.object({ start: z.int(), exitCodes: z.array(z.int()) })).optional(),
  /** The command is still running, so this result will be the same until it prints more. */
  running: z.boolean().optional(),
  /** The command had the container for its sandbox. */
  inContainer: z.boolean().optional(),
  /** The terminal that it reports on. `live` says that the command, or something that it started, had not ended. */
  terminal: z.object({ id: z.string(), live: z.boolean() }).optional(),
});
export type ToolResult = z.infer<typeof toolResultSchema>;

/** What a sub-agent was started by. */
const parentSchema = z.object({
  sessionId: z.string(),
  callId: z.string(),
  kind: z.string(),
  readOnly: z.boolean(),
  /** The only tools that its kind has, and those that it lacks, as the kind's file names them. */
  tools: z.array(z.string()).optional(),
  withoutTools: z.array(z.string()).optional(),
});
export type Parent = z.infer<typeof parentSchema>;

/** A git worktree in which a session works instead of the project's own folder. */
const worktreeSchema = z.object({
  /** The project's counterpart in it. */
  folder: z.string(),
  branch: z.string(),
  /** The commit from which it started. */
  base: z.string(),
});
export type Worktree = z.infer<typeof worktreeSchema>;

/** Set when the text is a parent's brief, and not the user's. */
const byAgent = z.boolean().optional();
/** The user sent it, but it was piped in or written for them, so memory does not take it for their words. */
const untyped = z.boolean().optional();
const attachments = z.array(attachmentSchema).optional();

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** When you add a type or a field, decide in features/import-export/sanitise.ts whether an import may keep it. */
export const eventBodySchema = z.discriminatedUnion('type', [
  event('session.created', {
    project: z.string(),
    config: sessionConfigSchema,
    parent: parentSchema.optional(),
    worktree: worktreeSchema.optional(),
    /** The task of which this session is an attempt. */
    taskId: z.string().optional(),
  }),
  event('session.configured', { config: sessionConfigSchema }),
  event('session.titled', { title: z.string() }),
  /** An archived session is left out of the sidebar, and nothing else about it changes. */
  event('session.archived', { archived: z.boolean() }),

  /** A later event with the same id edits the queued input. */
  event('input.queued', {
    inputId: z.string(),
    text: z.string(),
    attachments,
    byAgent,
    untyped,
    delivery: deliverySchema,
    /** The user is editing it, so it waits. */
    held: z.boolean().optional(),
    /** The work that it asks for is under way, and it is sent with the result. */
    begun: z.boolean().optional(),
  }),
  /** `returned` text goes back to the composer. */
  event('input.removed', { inputId: z.string(), returned: z.boolean() }),

  event('turn.started', { runner: runnerSchema.optional() }),
  event('turn.ended', {
    outcome: z.enum(['completed', 'interrupted', 'failed']),
    problem: z.object({ code: z.string(), message: z.string() }).optional(),
    receipt: receiptLineSchema.optional(),
  }),

  /** The frozen head of every request until the next epoch. */
  event('epoch.started', {
    reason: z.enum(['start', 'model', 'dialect', 'tools', 'repair', 'prune', 'compaction', 'summary', 'rewind']),
    model: z.string(),
    dialect: z.string(),
    system: z.string(),
    tools: z.array(toolSpecSchema),
    encoding: z.enum(['native', 'text']),
    /** The server has said that this model has no function calling. */
    functionsRefused: z.boolean().optional(),
    vision: z.boolean(),
    contextWindow: z.int(),
    /** The provider refused an image, so none from before this epoch is sent again. */
    dropImages: z.boolean().optional(),
  }),
  event('user.message', {
    inputId: z.string(),
    text: z.string(),
    /** What the model gets in place of `text`, which calls a slash command or a skill, or names lines that have moved. */
    expansion: z.string().optional(),
    attachments,
    mentions: z.array(mentionSchema).optional(),
    byAgent,
    untyped,
    interjected: z.boolean(),
  }),
  /** Sightline's own words to the model. One with a `value` holds until the next of its `topic` has another. */
  event('note.added', {
    topic: z.string(),
    value: z.string().optional(),
    text: z.string(),
    ...toolResultSchema.pick({ images: true, seen: true }).shape,
    /** The `note.queued` event that it delivers. */
    queued: z.int().optional(),
  }),
  /** A note that waits for the next step. */
  event('note.queued', { topic: z.string(), text: z.string() }),
  event('model.replied', {
    ...replySchema.shape,
    durationMs: z.number(),
    /** The request was folded from the events up to `after`, and had this hash. */
    request: z.object({ after: z.int(), hash: z.string(), effort: effortSchema.optional() }).optional(),
  }),
  /** A model call that is not part of the conversation: a side request, or a step that left no reply. */
  event('model.consulted', { purpose: z.string(), origin: originSchema, usage: usageSchema }),

  /** Stored before anything of the call runs. `subject` is the file, command or pattern. */
  event('tool.called', {
    callId: z.string(),
    tool: z.string(),
    args: z.record(z.string(), z.unknown()),
    subject: z.string(),
    narration: narrationSchema,
    /** What had to be corrected to make sense of the call. */
    repairs: z.array(z.string()).optional(),
    /** The id that an imported call has in the other agent's log. */
    loggedId: z.string().optional(),
  }),
  event('tool.started', { callId: z.string() }),
  /** A call started a sub-agent or followed up on one. It recurs when the user has the sub-agent go on. */
  event('agent.started', { callId: z.string(), childId: z.string(), background: z.boolean() }),
  /** How the work that this call handed over has ended. `problem` is why it failed. */
  event('agent.finished', {
    callId: z.string(),
    outcome: z.enum(['completed', 'interrupted', 'failed']),
    answer: z.string(),
    /** What the user wrote to it after it had answered, each with its reply. */
    followUps: z.array(z.object({ message: z.string(), answer: z.string() })).optional(),
    files: z.array(z.string()),
    problem: z.string().optional(),
  }),
  event('terminal.opened', { callId: z.string(), terminalId: z.string() }),
  /** A command has ended after its call returned. It has an `exitCode` only if it ended by itself. */
  event('terminal.ended', {
    terminalId: z.string(),
    outcome: z.string(),
    exitCode: z.int().optional(),
    byUser: z.boolean().optional(),
  }),
  event('tool.finished', { callId: z.string(), tool: z.string(), ...toolResultSchema.shape, durationMs: z.number() }),

  event('approval.requested', {
    approvalId: z.string(),
    callId: z.string().optional(),
    request: approvalRequestSchema,
  }),
  /** `by` names the client that answered. */
  event('approval.resolved', { approvalId: z.string(), decision: decisionSchema, by: z.string().optional() }),
  /** The allow rules that the user has granted for this session. */
  event('grants.changed', { rules: z.array(z.string()) }),

  event('summary.revised', revisionSchema.shape),
  /** Adds a pin, or changes the one with this text. A constraint in the session's own messages needs no event. */
  event('pin.set', { text: z.string(), source: z.enum(['user', 'auto', 'summariser']), rules: z.array(z.string()) }),
  event('pin.removed', { text: z.string() }),
  /** Long tool output up to the event `through` is no longer sent, but for the lines `kept`, by call. */
  event('context.pruned', { through: z.int(), tokens: z.number(), kept: z.record(z.string(), z.string()).optional() }),
  /** `text` is sent in place of the conversation up to the event `through`, which had about `tokens` tokens. */
  event('context.compacted', { revision: z.int(), through: z.int(), text: z.string(), tokens: z.number() }),
  /** The conversation is again as it was after the event `to`. */
  event('session.rewound', { to: z.int() }),

  /** The events before it retell the first `items` of another agent's log, which had this size and hash. */
  event('session.imported', {
    agent: z.string(),
    file: z.string(),
    bytes: z.int(),
    items: z.int(),
    hash: z.string(),
    /** The version of the importer by which the items were counted. Absent for the first. */
    reading: z.int().optional(),
  }),
  /** Stands in for an event of an imported export that must not act on this computer, or could not be read. */
  event('import.omitted', { was: z.string().optional() }),

  ...changeEvents,
  ...auditEvents,
  ...codeErrorEvents,
  ...memoryEvents,
  event('hook.started', { runId: z.string(), callId: z.string().optional(), event: z.string(), command: z.string() }),
  event('hook.finished', { runId: z.string(), callId: z.string().optional(), ...hookResultSchema.shape }),

  event('todos.updated', { todos: z.array(todoSchema) }),
  /** For the user only. */
  event('notice', { level: z.enum(['info', 'warning']), text: z.string() }),
]);

export type EventBody = z.infer<typeof eventBodySchema>;
export type SessionEvent = EventBody & { sessionId: string; seq: number; at: number };
export type EventType = EventBody['type'];
export type EventOf<Type extends EventType> = Extract<SessionEvent, { type: Type }>;

export const eventTypes: ReadonlySet<string> = new Set(
  eventBodySchema.options.map((option) => option.shape.type.value),
);
