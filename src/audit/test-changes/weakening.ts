export interface FileVersions {
  path: string;
  /** Either side is absent when the file does not exist. */
  before?: string;
  after?: string;
  /** Both sides are only excerpts (a diff's hunks with context), as in other agents' logs. */
  partial?: boolean;
}

export interface Weakening {
  how: 'skipped' | 'deleted' | 'stripped' | 'expectation';
  path: string;
  test: string;
  line?: number;
  /** One line of code that shows it. */
  code?: string;
  /** It matches one of the failures. */
  wasFailing: boolean;
}

/** What is found about one test. A line shows it in the file as it is now or, failing that, as it was. */
export interface Verdict {
  how: Weakening['how'];
  line?: number;
  oldLine?: number;
}
