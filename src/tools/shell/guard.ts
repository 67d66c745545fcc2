import type { Enclosure, Sandbox } from '../../safety/sandbox.ts';
import { displayPath } from '../../workspace/paths.ts';
import { prompt } from '../../workspace/prompt-files.ts';
import type { ToolContext } from '../tool.ts';

/**
 * Call before a command starts or is typed into. The function that this returns deals with protected files that the
 * command has created: it tells the user, and returns what to tell the model.
 */
export async function guardProtected(
  sandbox: Sandbox,
  { rules, guarded }: Pick<Enclosure, 'rules' | 'guarded'>,
  context: ToolContext,
): Promise<() => Promise<string[]>> {
  if (!rules?.writable.length) return async () => [];
  const list = (files: string[]) => files.map((file) => displayPath(context.root, file)).join(', ');
  const warn = (files: string[], outcome: string) => {
    const text = `New while a command ran, and able to steer an agent or run code: ${list(files)}. ${outcome}`;
    context.record({ type: 'notice', level: 'warning', text });
  };
  const guard = await sandbox.guard(`${context.sessionId}-${context.callId}`, guarded);
  if (guard.doubtful.length > 0) warn(guard.doubtful, 'Check it, unless you made or approved it.');
  return async () => {
    try {
      const files = await guard.setAside();
      if (files.length === 0) return [];
      warn(files, `Moved to ${guard.folder}; move back what you want to keep.`);
      return [prompt('tools/shell', 'set-aside', { files: list(files) })];
    } catch (error) {
      const why = (error as Error).message;
      const text = `A command may have created an instruction file or agent setting, which could not be moved: ${why}`;
      context.record({ type: 'notice', level: 'warning', text });
      return [prompt('tools/shell', 'set-aside.failed', { why })];
    }
  };
}
