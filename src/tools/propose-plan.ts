import { z } from 'zod';
import { prompt } from '../platform/prompt-files.ts';
import { defineTool, rejection, ToolError } from './tool.ts';

const say = (section: string, values = {}) => prompt('tools/propose_plan', section, values);

export const proposePlanTool = defineTool({
  name: 'propose_plan',
  schema: z.object({ plan: z.string().min(1) }),
  access: 'none',
  subject: ({ plan }) => plan?.match(/[^#\s].*/)?.[0] ?? '',
  prepare({ plan }, context) {
    if (context.config().mode !== 'plan') throw new ToolError(say('wrong-mode'), 'not in plan mode');
    return {
      action: { type: 'none' },
      async run() {
        const why = 'Plan mode changes nothing until you approve.';
        const decision = await context.ask({ kind: 'plan', why, subject: 'Plan', text: plan });
        if (decision.verdict === 'unattended') throw new ToolError(say('unattended'), 'nobody to ask', 'rejected');
        if (decision.verdict !== 'allow') throw rejection(decision, why);
        context.record({ type: 'session.configured', config: { ...context.config(), mode: decision.mode ?? 'ask' } });
        return decision.text && decision.text !== plan
          ? { status: 'ok', output: say('edited', { plan: decision.text }), outcome: 'edited and approved' }
          : { status: 'ok', output: say('approved'), outcome: 'approved' };
      },
    };
  },
});
