// What the index of a folder's code answers. All of it is plain data.

export interface CodeHit {
  /** Relative to the folder, with forward slashes. */
  path: string;
  /** The first and the last line of `text`, counted from 1. */
  line: number;
  endLine: number;
  /** Those lines as the file has them now, with secret values hidden. */
  text: string;
  /** The definition or heading that the lines belong to. */
  name?: string;
}

export interface IndexStatus {
  /** `words` while files are being read, and `meaning` while their chunks are being embedded. */
  working?: 'words' | 'meaning';
  /** How many files are indexed, and how many more are waiting to be read. */
  files: number;
  waiting: number;
  chunks: number;
  /** How many of the chunks can be found by meaning. */
  embedded: number;
  /** Whether the user has agreed to an embedding model. */
  hasModel: boolean;
  /** Says, in sentences for the user, why the model is not answering. Words still do. */
  modelProblem?: string;
  /** Says, in a sentence for the user, which bound the folder has met and what was left out. */
  bounded?: string;
}

export interface CodeSearch {
  /** Best first. */
  hits: CodeHit[];
  /** `meaning` is by words and by meaning together. */
  by: 'words' | 'meaning';
  status: IndexStatus;
}
