import { useEffect, useState } from 'react';

/** The time, drawing the component again every `period` ms while the window can be seen. */
export function useClock(period: number): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setTick(Date.now()), period);
    return () => clearInterval(timer);
  }, [period]);
  return Date.now();
}
