import type { ITheme } from '@xterm/xterm';

// xterm cannot read CSS variables, so the background, text and accent repeat those of theme.css.
const light: ITheme = {
  background: '#f4f4f2',
  foreground: '#1c1d1f',
  cursor: '#0b6e75',
  cursorAccent: '#f4f4f2',
  overviewRulerBorder: '#f4f4f2',
  selectionBackground: '#0b6e7540',
  red: '#b5302a',
  green: '#1a7436',
  yellow: '#8f5600',
  blue: '#1f56b5',
  magenta: '#8a2fa8',
  cyan: '#0b6e75',
  brightBlack: '#62656b',
};
const dark: ITheme = {
  background: '#1d1f23',
  foreground: '#e8e9ec',
  cursor: '#5cc8cf',
  cursorAccent: '#1d1f23',
  overviewRulerBorder: '#1d1f23',
  selectionBackground: '#5cc8cf40',
  red: '#f58c85',
  green: '#6fd08c',
  yellow: '#f0b95b',
  blue: '#8ab8fa',
  magenta: '#d2a2f5',
  cyan: '#5cc8cf',
  brightBlack: '#9b9fa8',
};

export const darkScheme = matchMedia('(prefers-color-scheme: dark)');

export const terminalTheme = (): ITheme => (darkScheme.matches ? dark : light);
