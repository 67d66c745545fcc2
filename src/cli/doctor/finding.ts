/** `note` is worth knowing but stops nothing. A check may also throw, which counts as `broken`. */
export interface Finding {
  state: 'ok' | 'note' | 'broken';
  /** Unless all is well, it ends with the way out. */
  text: string;
}

export const ok = (text: string): Finding => ({ state: 'ok', text });
export const note = (text: string): Finding => ({ state: 'note', text });
export const broken = (text: string): Finding => ({ state: 'broken', text });
