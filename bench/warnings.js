// Measures the warnings on outside data: npm run bench -- warnings --repo DIR [--repo DIR…] [--labels FILE] [--verbose]
import { parseArgs } from 'node:util';
import { benchCommits } from './warnings/commits.js';

const { values } = parseArgs({
  options: {
    repo: { type: 'string', multiple: true, default: [] },
    labels: { type: 'string' },
    verbose: { type: 'boolean' },
  },
});

if (values.repo.length === 0) {
  console.error('Name at least one git repository with --repo.');
  process.exit(2);
}
await benchCommits(values.repo, values);
