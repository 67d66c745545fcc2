import type { ApprovalRequest, HeldPin } from '../events/approvals.ts';

/** How the `why` of a request begins when its call would break these pins. */
export const youSaid = (pins: HeldPin[]): string => `You said: ${pins.map(({ text }) => `“${text}”`).join(' ')}`;

/** The rest of its `why`, for a card that shows the pins by themselves. */
export const whyBesidesPins = ({ why, pins }: ApprovalRequest): string =>
  pins ? why.replace(youSaid(pins), '').trim() : why;

/** The rules that Enforce would set. */
export const enforcingRules = ({ pins = [] }: ApprovalRequest): string[] => [
  ...new Set(pins.flatMap(({ rules }) => rules)),
];
