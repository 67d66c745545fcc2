// A Jupyter notebook's cells, and the one text in which the model reads and edits them.
import { z } from 'zod';

/** The format allows a text as one string or as a list of its lines. */
export const multiline = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join(''))]);

const cellSchema = z.object({
  cell_type: z.string(),
  source: multiline.default(''),
  outputs: z.array(z.unknown()).catch([]),
});
const notebookSchema = z.object({ cells: z.array(cellSchema) });

export type Cell = z.infer<typeof cellSchema>;

export const isNotebook = (file: string): boolean => /\.ipynb$/i.test(file);

/** Undefined unless the text is a valid notebook of format 4. */
export function cellsOf(json: string): Cell[] | undefined {
  try {
    return notebookSchema.safeParse(JSON.parse(json)).data?.cells;
  } catch {
    return undefined;
  }
}

export const headingOf = (cell: Cell, index: number): string => `[cell ${index + 1}: ${cell.cell_type}]`;

/** What follows a heading, up to the next one. */
export const bodyOf = ({ source }: Cell): string => (source === '' ? '\n' : `\n${source}\n`);

export const cellsAsText = (cells: Cell[], heading = headingOf): string =>
  cells.map((cell, index) => heading(cell, index) + bodyOf(cell)).join('');
