interface TextRecord {
  /** At most the first `longest` characters. */
  text: string;
  length: number;
}

/** Splits a stream at each separator, a batch at a time. Unlike readline, it survives a line of any length. */
export async function* splitRecords(
  chunks: AsyncIterable<string>,
  separator: string,
  longest: number,
): AsyncGenerator<TextRecord[]> {
  let open: TextRecord = { text: '', length: 0 };
  for await (const chunk of chunks) {
    const closed: TextRecord[] = [];
    for (const [i, piece] of chunk.split(separator).entries()) {
      if (i > 0) {
        closed.push(open);
        open = { text: '', length: 0 };
      }
      open.text += piece.slice(0, longest - open.text.length);
      open.length += piece.length;
    }
    yield closed;
  }
  if (open.length > 0) yield [open];
}
