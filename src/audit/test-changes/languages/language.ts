import type { Syntax } from '../reading/syntax.ts';

/** A test, a group of tests, or a function that is neither. */
export interface Declaration {
  kind: 'test' | 'suite' | 'function';
  name: string;
  body?: Syntax;
  /** The decorators, attributes and options that switch it off. */
  skips?: Syntax[];
  /** Set when it is focused, which switches the file's other tests off. */
  only?: Syntax;
  /** The cases with which the runner calls it. */
  tables?: Syntax[];
  /** The function that gives it its cases. */
  provider?: string;
  /** The attributes that say that it must throw. */
  expects?: Syntax[];
  /** The runner does not look inside this suite. */
  hidden?: boolean;
}

/** How one language's runners find their tests. */
export interface TestLanguage {
  /** The names of the files that its runners collect. Absent if names do not matter. */
  collects?: RegExp;
  /** Rewrites what the grammar would leave unparsed. Every line stays where it is. */
  prepare?(source: string): string;
  declared(node: Syntax): Declaration | undefined;
  /** Whether a call, named as in `t.Skip`, skips the running test. */
  skipCall?: RegExp;
  /** What switches off all the tests of a file or suite from within it, other than a call. */
  skipsWithin?(body: Syntax, comments: Syntax[]): Syntax[];
}
