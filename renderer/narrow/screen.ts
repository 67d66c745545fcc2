// What kind of screen shows the page.
import { mediaQueryHook } from '../controls/media-query.ts';

/** narrow.css has the same query. Its second half is a phone on its side. */
const narrow = matchMedia('(width < 840px), (height < 480px) and (pointer: coarse)');

export const isNarrow = (): boolean => narrow.matches;
export const useNarrow = mediaQueryHook(narrow);
