import { useEffect, useState } from 'react';
import { attempt } from './alert.ts';

/** The result of `load`, which runs again when its identity changes. Undefined until the first has arrived. */
export function useLoaded<Value>(load: () => Promise<Value>): Value | undefined {
  const [value, setValue] = useState<Value>();
  useEffect(() => {
    let current = true;
    attempt(load().then((loaded) => current && setValue(loaded)));
    return () => {
      current = false;
    };
  }, [load]);
  return value;
}
