// Measures the warnings on outside data, and what they cost:
//   npm run bench -- warnings [--repo DIR]… [--labels FILE] [--logs DIR]… [--cost] [--verbose]
import { parseArgs } from 'node:util';

const { values } = parseArgs({
  options: {
    repo: { type: 'string', multiple: true, default: [] },
    labels: { type: 'string' },
    logs: { type: 'string', multiple: true, default: [] },
    cost: { type: 'boolean' },
    verbose: { type: 'boolean' },
  },
});
const { repo, logs, cost } = values;

if (repo.length + logs.length === 0 && !cost) {
  console.error('Name a git repository with --repo, a folder of agents’ logs with --logs, or pass --cost.');
  process.exit(2);
}
if (repo.length > 0) await (await import('./warnings/commits.js')).benchCommits(repo, values);
if (logs.length > 0) await (await import('./warnings/logs.js')).benchLogs(logs, values);
if (cost) await (await import('./warnings/cost.js')).benchCost();
