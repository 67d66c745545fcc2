import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { ServerTool } from '../catalogue.ts';
import type { Server } from '../server.ts';

export function callTool(
  server: Server,
  { name, asTask }: ServerTool,
  args: Record<string, unknown>,
  signal: AbortSignal,
): Promise<CallToolResult> {
  const request = { method: 'tools/call', params: { name, arguments: args } };
  return server.request(signal, async (client, options) => {
    const { CallToolResultSchema } = await import('@modelcontextprotocol/sdk/types.js');
    if (!asTask) return client.request(request, CallToolResultSchema, options);

    const { tasks } = client.experimental;
    const limited = AbortSignal.any([signal, AbortSignal.timeout(options.maxTotalTimeout ?? 0)]);
    const news = tasks.requestStream(request, CallToolResultSchema, { ...options, signal: limited, task: {} });
    let taskId: string | undefined;
    try {
      for await (const message of news) {
        if (message.type === 'taskCreated') taskId = message.task.taskId;
        if (message.type === 'result') return message.result;
        if (message.type === 'error') throw message.error;
      }
      throw new Error('The task ended without a result.');
    } finally {
      if (taskId && limited.aborted) tasks.cancelTask(taskId).catch(() => {});
    }
  });
}
