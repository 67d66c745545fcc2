import { failureIn, type Runner } from './runner.ts';

export const goTest: Runner = {
  name: 'go test',
  invocations: [{ start: /^go test/, kind: 'tests', choosing: '-run' }],
  sign: /^(ok|FAIL)\s+\S+\s+(\d+\.\d+s|\(cached\)|\[build failed\])/m,
  read(lines, view) {
    const failures = lines.flatMap((line) => failureIn(line, /^--- FAIL: (?<name>\S+)/) ?? []);
    if (failures.length > 0 || lines.some((line) => /^FAIL\b/.test(line)))
      return [{ status: 'failed', failures, failed: (view.whole && failures.length) || undefined }];
    return view.showsLast('FAIL') && lines.some((line) => goTest.sign.test(line))
      ? [{ status: 'passed', failures }]
      : [];
  },
};
