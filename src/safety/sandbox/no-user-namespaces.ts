// A seccomp filter that refuses new user namespaces, for a bubblewrap older than 0.8, which cannot do so itself.

/** For each kind of program that the kernel may run: its audit number, and its numbers for `unshare` and `clone`. */
const architectures = {
  x64: [0xc000003e, 272, 56],
  ia32: [0x40000003, 310, 120],
  arm64: [0xc00000b7, 97, 220],
  arm: [0x40000028, 337, 120],
} as const;
const clone3 = 435;
const newUserFlag = 0x10000000;
const withoutX32Bit = 0xbfffffff;
const offsets = { call: 0, architecture: 4, firstArgument: 16 };
const answers = { allow: 0x7fff0000, notPermitted: 0x50001, noSuchCall: 0x50026 };

/** An operation, its value, and how many instructions it skips when its test holds and when it does not. */
type Instruction = [code: number, value: number, yes?: number, no?: number];
const [load, and, ifEqual, ifSet, answer] = [0x20, 0x54, 0x15, 0x45, 0x06] as const;

export function noUserNamespaces(): Uint8Array {
  const program = Object.values(architectures).flatMap(([architecture, unshare, clone]): Instruction[] => [
    [load, offsets.architecture],
    [ifEqual, architecture, 0, 10],
    [load, offsets.call],
    [and, withoutX32Bit],
    // A filter cannot see the flags of `clone3`. Told that there is no such call, the C library uses `clone`.
    [ifEqual, clone3, 5, 0],
    [ifEqual, unshare, 1, 0],
    [ifEqual, clone, 0, 4],
    [load, offsets.firstArgument],
    [ifSet, newUserFlag, 0, 2],
    [answer, answers.notPermitted],
    [answer, answers.noSuchCall],
    [answer, answers.allow],
  ]);
  program.push([answer, answers.noSuchCall]);
  const words = program.flatMap(([code, value, yes = 0, no = 0]) => [code | (yes << 16) | (no << 24), value]);
  return new Uint8Array(Uint32Array.from(words).buffer);
}
