import { loadDialects, routeDialect, systemPrompt } from '../models/dialects/dialects.ts';
import { sightlineHome } from '../platform/app-paths.ts';
import { parseLaunchOptions } from '../platform/launch-options.ts';
import { projectRoot } from '../platform/paths.ts';
import { Problem } from '../protocol/problem.ts';
import { Permissions } from '../settings/permissions.ts';
import { plainText } from './plain-text.ts';

/** `sightline dialect MODEL`: which dialect a model gets and why, then its system prompt. */
export async function dialect(args: string[]): Promise<number> {
  const { options, positionals } = parseLaunchOptions(args, process.cwd());
  const [model, ...extra] = options.model ? [options.model, ...positionals] : positionals;
  if (!model || extra.length > 0) {
    throw new Problem('usage', 'Name one model, as in `sightline dialect anthropic/claude-sonnet-5`.');
  }
  const home = sightlineHome();
  const root = projectRoot(options.project ?? process.cwd());
  const trusted = options.trust ?? new Permissions({ root, home }).trustState().trusted;
  const { dialects, problems } = loadDialects({ home, root, trusted });
  for (const problem of problems) console.error(`sightline: ${plainText(problem)}`);

  const { dialect: routed, pattern } = routeDialect(dialects, model, options.dialect);
  const unmatched = options.dialect ? 'chosen with --dialect' : 'no pattern matches';
  const facts = {
    Model: model,
    Dialect: `${routed.name} (${pattern ? `matches "${pattern}"` : unmatched})`,
    Folder: routed.folder,
    Tools: routed.tools,
    Narration: routed.narration,
    Encoding: routed.encoding,
  };
  const route = Object.entries(facts).map(([label, value]) => `${label}:`.padEnd(11) + value);
  console.log(plainText([...route, '', systemPrompt(routed)].join('\n')));
  return 0;
}
