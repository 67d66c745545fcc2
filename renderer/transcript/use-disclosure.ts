import { create } from 'zustand';

/** What is expanded is kept outside the rows, which are unmounted as they scroll away. */
const useOpened = create<Record<string, boolean>>(() => ({}));

export function useDisclosure(key: string, byDefault: boolean): [open: boolean, toggle: () => void] {
  const open = useOpened((opened) => opened[key]) ?? byDefault;
  return [open, () => useOpened.setState({ [key]: !open })];
}

export const disclose = (...keys: string[]): void =>
  useOpened.setState(Object.fromEntries(keys.map((key) => [key, true])));
