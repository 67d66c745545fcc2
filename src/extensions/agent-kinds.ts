// A kind of sub-agent is a Markdown file: its name, a description, and what the sub-agent is told.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { modelNameSchema } from '../protocol/models.ts';
import { Problem } from '../protocol/problem.ts';
import { promptsFolder } from '../workspace/prompt-files.ts';
import { readMarkdownFile } from './front-matter.ts';

const fieldsSchema = z.object({
  description: z.string(),
  readOnly: z.boolean().optional(),
  model: modelNameSchema.optional(),
});

export type AgentKind = z.infer<typeof fieldsSchema> & { name: string; body: string; builtIn: boolean };

/** The built-in kinds, then the user's, then the project's; a later one replaces an earlier of its name. */
export function loadAgentKinds({ home, root }: { home: string; root: string }): {
  kinds: AgentKind[];
  problems: string[];
} {
  const builtIn = path.join(promptsFolder, 'agents');
  const kinds = new Map<string, AgentKind>();
  const problems: string[] = [];
  for (const folder of [builtIn, path.join(home, 'agents'), path.join(root, '.sightline', 'agents')]) {
    for (const file of fs.existsSync(folder) ? fs.globSync('*.md', { cwd: folder }).sort() : []) {
      try {
        const { fields, body } = readMarkdownFile(path.join(folder, file), fieldsSchema);
        const name = path.basename(file, '.md').toLowerCase();
        kinds.set(name, { ...fields, name, body, builtIn: folder === builtIn });
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        problems.push(error.message);
      }
    }
  }
  return { kinds: [...kinds.values()], problems };
}
