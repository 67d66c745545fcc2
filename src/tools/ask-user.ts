import { z } from 'zod';
import { prompt } from '../platform/prompt-files.ts';
import { defineTool } from './tool.ts';

export const askUserTool = defineTool({
  name: 'ask_user',
  schema: z.object({ question: z.string().min(1), choices: z.array(z.string()).optional() }),
  access: 'none',
  prepare: ({ question, choices }, context) => ({
    action: { type: 'none' },
    async run() {
      const decision = await context.ask({ kind: 'question', why: '', subject: question, choices });
      if (decision.verdict === 'allow' && decision.text) {
        const answer = decision.text;
        return { status: 'ok', output: prompt('tools/ask_user', 'answered', { answer }), outcome: 'answered' };
      }
      const section = decision.verdict === 'unattended' ? 'unattended' : 'declined';
      return { status: 'rejected', output: prompt('tools/ask_user', section, decision), outcome: 'not answered' };
    },
  }),
});
