import fs from 'node:fs';
import path from 'node:path';

/** Likely check commands for a project, best first. */
export function suggestChecks(root: string): string[] {
  const has = (...names: string[]) => names.some((name) => fs.existsSync(path.join(root, name)));
  const read = (name: string) => (has(name) ? fs.readFileSync(path.join(root, name), 'utf8') : '');
  const runner = has('pnpm-lock.yaml')
    ? 'pnpm'
    : has('yarn.lock')
      ? 'yarn'
      : has('bun.lock', 'bun.lockb')
        ? 'bun run'
        : 'npm';
  const checks = {
    [`${runner} test`]: /"test"\s*:\s*"(?!echo \\"Error: no test)/.test(read('package.json')),
    [has('uv.lock') ? 'uv run pytest' : 'pytest']: has(
      'pytest.ini',
      'conftest.py',
      'pyproject.toml',
      'setup.py',
      'tox.ini',
      'requirements.txt',
    ),
    'cargo test': has('Cargo.toml'),
    'go test ./...': has('go.mod'),
    'mvn test': has('pom.xml'),
    './gradlew test': has('gradlew'),
    'make test': /^test\s*:/m.test(read('Makefile')),
  };
  return Object.keys(checks).filter((command) => checks[command]);
}
