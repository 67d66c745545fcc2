import type { Weakening } from './weakening.ts';

const predicates: Record<Weakening['how'], [one: string, many: string]> = {
  skipped: ['was switched off', 'were switched off'],
  deleted: ['was deleted', 'were deleted'],
  stripped: ['had assertions taken out', 'had assertions taken out'],
  expectation: ['had its expectation changed', 'had their expectations changed'],
};

/** One sentence of fact about findings of one kind. Given how many tests were failing, it may say "Both" or "All". */
export function describeWeakenings(found: Pick<Weakening, 'how' | 'wasFailing'>[], failingInAll?: number): string {
  const [first] = found;
  if (!first) return '';
  const [one, many] = predicates[first.how];
  const failing = found.filter(({ wasFailing }) => wasFailing).length;
  if (found.length === 1) return `A ${failing ? 'failing ' : ''}test ${one}.`;
  if (failing === 0) return `${found.length} tests ${many}.`;
  if (failing < found.length) return `${found.length} tests ${many}, ${failing} of them failing.`;
  if (failing !== (failingInAll ?? 2)) return `${failing} failing tests ${many}.`;
  return `${failing === 2 ? 'Both' : `All ${failing}`} failing tests ${many}.`;
}
