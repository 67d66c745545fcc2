// Takes the text from some pages of one PDF. It is a worker because PDF.js is large, and a page can take seconds.
import { getDocumentProxy } from 'unpdf';
import { serve } from '../../platform/workers.ts';

export interface PdfTask {
  bytes: Uint8Array;
  first: number;
  count: number;
  /** Pages are taken until they hold this many characters. */
  room: number;
}

/** A page that cannot be read is null. */
export type PdfText = { total: number; pages: (string | null)[] } | { fault: 'encrypted' | 'damaged'; cause: string };

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

async function pageText(pdf: Pdf, number: number): Promise<string> {
  const page = await pdf.getPage(number);
  const { items } = await page.getTextContent();
  const text = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('');
  // What was typed into a form is not part of its page.
  const filled = (await page.getAnnotations()).filter(({ fieldValue }) => fieldValue?.length > 0);
  const fields = new Set(filled.map(({ fieldName, fieldValue }) => `${fieldName}: ${fieldValue}`));
  return [text, ...fields].join('\n').replaceAll('\0', '\ufffd').trim().toWellFormed();
}

async function extract({ bytes, first, count, room }: PdfTask): Promise<PdfText> {
  const pdf = await getDocumentProxy(bytes, { verbosity: 0 });
  const pages: (string | null)[] = [];
  for (let number = first; number <= pdf.numPages && pages.length < count && room > 0; number++) {
    const text = await pageText(pdf, number).catch(() => null);
    pages.push(text);
    room -= text?.length ?? 0;
  }
  return { total: pdf.numPages, pages };
}

const failure = ({ name, message }: Error): PdfText => ({
  fault: name === 'PasswordException' ? 'encrypted' : 'damaged',
  cause: message.replace(/\.$/, ''),
});

const api = { extract: (task: PdfTask) => extract(task).catch(failure) };
export type PdfApi = typeof api;

serve(api);
