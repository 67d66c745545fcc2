import { type RefObject, useEffect } from 'react';
import type { PageFrame } from '../../src/protocol/commands/preview-pane.ts';
import { call } from '../state/bridge.ts';

function draw(canvas: HTMLCanvasElement, { width, height, pixels }: PageFrame): void {
  const frame = new VideoFrame(pixels, { format: 'BGRX', codedWidth: width, codedHeight: height, timestamp: 0 });
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext('2d')?.drawImage(frame, 0, 0);
  frame.close();
}

/** Draws the session's page on the canvas. A window that is hidden gets no animation frames, and so asks for none. */
export function useFrames(sessionId: string | undefined, canvas: RefObject<HTMLCanvasElement | null>): void {
  useEffect(() => {
    let watching = true;
    const watch = async () => {
      for (let after = -1; watching; await new Promise(requestAnimationFrame)) {
        const frame = await call('page.frame', { sessionId, after });
        if (!frame || !watching || !canvas.current) continue;
        draw(canvas.current, frame);
        after = frame.number;
      }
    };
    // This fails only once the page has been closed, of which the pane hears by itself.
    watch().catch(() => {});
    return () => {
      watching = false;
    };
  }, [sessionId, canvas]);
}
