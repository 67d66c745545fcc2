import { useEffect, useEffectEvent } from 'react';
import type { ApprovalRequest } from '../../src/protocol/events/approvals.ts';
import type { useFollowing } from './use-following.ts';

/** A list that follows its end would show only the end of a long plan. It stops at the plan's top until that is answered. */
export function usePlanFromItsTop(
  list: HTMLElement | null,
  question: { approvalId: string; request: ApprovalRequest } | undefined,
  { following, follow, hold }: Omit<ReturnType<typeof useFollowing>, 'holding'>,
): void {
  const plan = question?.request.kind === 'plan' ? question.approvalId : undefined;
  const isFollowing = useEffectEvent(() => following);
  useEffect(() => {
    if (!list || !plan || !isFollowing()) return;
    let stopped = false;
    // A plan also grows after it has appeared, as its diagrams are drawn.
    const growing = new ResizeObserver(() => {
      const card = list.querySelector('.approval:has(.approval-plan)');
      if (!card || card.clientHeight <= list.clientHeight || card.contains(document.activeElement)) return;
      growing.disconnect();
      stopped = true;
      hold();
      card.scrollIntoView({ block: 'start' });
    });
    for (const rows of list.children) growing.observe(rows);
    return () => {
      growing.disconnect();
      if (stopped) follow();
    };
  }, [list, plan, hold, follow]);
}
