import { type ClipboardEvent, useCallback, useEffect, useState } from 'react';
import { largestAttachmentMb } from '../../src/protocol/limits.ts';
import { describeProblem, Problem } from '../../src/protocol/problem.ts';
import { addAttachments, attachmentsOf } from '../state/attachments.ts';
import { call } from '../state/bridge.ts';

const mostFiles = 20;

async function store(sessionId: string | undefined, file: File): Promise<void> {
  const refuse = (cause: string) => new Problem('attachment.refused', `${file.name} was not attached: ${cause}`);
  if (attachmentsOf(sessionId).length >= mostFiles) throw refuse(`a message takes at most ${mostFiles} files.`);
  if (file.size > largestAttachmentMb * 1e6) throw refuse(`it is over ${largestAttachmentMb} MB.`);
  const bytes = await file.bytes().catch(() => Promise.reject(refuse('it is a folder, or could not be read.')));
  addAttachments(sessionId, [await call('attachment.add', { name: file.name, base64: bytes.toBase64() })]);
}

/** Adds files to a session's draft: those that are picked, pasted, or dropped anywhere on the window. */
export function useAttaching(sessionId: string | undefined) {
  const [pending, setPending] = useState(0);
  const [problems, setProblems] = useState<string[]>([]);
  const [dragging, setDragging] = useState(false);

  const attach = useCallback(
    async (files: File[]) => {
      setProblems([]);
      setPending((count) => count + files.length);
      for (const file of files) {
        await store(sessionId, file).catch((error) =>
          setProblems((earlier) => [...earlier, describeProblem(error).message]),
        );
        setPending((count) => count - 1);
      }
    },
    [sessionId],
  );

  useEffect(() => {
    const listening = new AbortController();
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setDragging(event.type === 'dragover');
      if (event.type === 'drop') void attach([...event.dataTransfer.files]);
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      window.addEventListener(type, onDrag, { signal: listening.signal });
    }
    return () => listening.abort();
  }, [attach]);

  const onPaste = (event: ClipboardEvent) => {
    const { files, types } = event.clipboardData;
    // Office programs put a picture of the copied text beside the text itself.
    if (files.length === 0 || (types.includes('text/html') && types.includes('text/plain'))) return;
    event.preventDefault();
    void attach([...files]);
  };

  return { attach, onPaste, pending, dragging, problems, dismiss: () => setProblems([]) };
}
