// Works out how a model's indentation relates to the file's, from the lines that it quoted.
import { indentOf, isBlank } from './lines.ts';

/** How a quoted line was indented, and how it is in the file. */
export type IndentPair = readonly [quoted: string, actual: string];

type Indents = Map<string, string>;
type Mapping = (indent: string) => string | undefined;

const commonWidths = [2, 3, 4, 8];

/** One level of indentation, as the lines have it. */
function indentUnit(lines: string[]): string | undefined {
  const filled = lines.filter((line) => !isBlank(line));
  const stepsAfter = (above: RegExp) =>
    filled.flatMap((line, i) => (above.test(line) ? stepsOf([line, filled[i + 1] ?? ''].map(indentOf)) : []));
  // Continuation lines often step further than blocks do.
  const inBlocks = stepsAfter(/[:{]\s*$/);
  const steps = (inBlocks.length > 0 ? inBlocks : stepsAfter(/./)).filter((step) => step !== ' ');
  const tally = Map.groupBy(steps, (step) => (step.startsWith('\t') ? '\t' : step));
  return [...tally].sort(([a, as], [b, bs]) => bs.length - as.length || a.length - b.length)[0]?.[0];
}

/** What is added each time the indentation deepens. */
function stepsOf(indents: string[]): string[] {
  return indents.flatMap((indent, i) => {
    const above = indents[i - 1] ?? indent;
    return indent !== above && indent.startsWith(above) ? [indent.slice(above.length)] : [];
  });
}

/**
 * The file's indentation for each of the `wanted` ones, which are those of the new text in order. Undefined when no
 * rule explains the pairs, or when two rules explain them equally well and disagree. The pairs start at the line `at`.
 */
export function reindent(pairs: IndentPair[], wanted: string[], file: string[], at: number): Indents | undefined {
  const anchor = pairs.find(([quoted]) => quoted !== '') ?? pairs[0];
  if (!anchor || pairs.every(([quoted, actual]) => quoted === actual)) return new Map(wanted.map((own) => [own, own]));

  const usual = unitAt(pairs, file);
  const [best, ...rivals] = [usual, ...otherUnits(pairs, file.slice(0, at), usual)].map((unit) =>
    withUnit(unit, anchor, pairs, wanted),
  );
  return rivals.every((rival) => wanted.every((own) => rival?.get(own) === best?.get(own))) ? best : undefined;
}

/** Other widths that a new level could take, when the matched lines are indented unlike the file's blocks. */
function otherUnits(pairs: IndentPair[], above: string[], usual: string): string[] {
  const indents = pairs.map(([, actual]) => actual);
  const depth = indents[0]?.length ?? 0;
  const opener = above.findLast((line) => !isBlank(line) && indentOf(line).length < depth) ?? '';
  const steps = new Set(stepsOf([indentOf(opener), ...indents]));
  return steps.has(usual) ? [] : commonWidths.map((width) => ' '.repeat(width)).filter((unit) => steps.has(unit));
}

function withUnit(unit: string, anchor: IndentPair, pairs: IndentPair[], wanted: string[]): Indents | undefined {
  const options = rules(anchor, unit)
    .filter(({ map }) => pairs.every(([quoted, actual]) => map(quoted) === actual))
    .filter(({ map }) => keepsOrder([...pairs.map(([quoted]) => quoted), ...wanted], map))
    .flatMap(({ map, slips }) => {
      const indents = wanted.map(map);
      if (!indents.every((indent) => indent !== undefined)) return [];
      const odd = stepsOf([pairs[0]?.[1] ?? '', ...indents]).filter((step) => step !== unit).length;
      const mixed = indents.some((indent) => (unit === '\t' ? /^ {2}| \t/ : /\t/).test(indent));
      return [{ indents, cost: slips + 2 * odd + 10 * Number(mixed) }];
    });
  const least = Math.min(...options.map(({ cost }) => cost));
  const [best, ...rivals] = options.filter(({ cost }) => cost === least).map(({ indents }) => indents);
  if (!best) return lookUp(pairs, wanted);
  if (rivals.some((rival) => rival.join('\n') !== best.join('\n'))) return undefined;
  return new Map(wanted.map((indent, i) => [indent, best[i] ?? indent]));
}

function keepsOrder(indents: string[], map: Mapping): boolean {
  const columns = (indent = '') => indent.replaceAll('\t', ' '.repeat(8)).length;
  const depths = [...new Set(indents)];
  const deeper = (a: string, b: string) => a !== b && a.startsWith(b);
  return depths.every((a) => depths.every((b) => !deeper(a, b) || columns(map(a)) > columns(map(b))));
}

/** The matched lines say whether tabs or spaces are used here, whatever the rest of the file does. */
function unitAt(pairs: IndentPair[], file: string[]): string {
  if (pairs.some(([, actual]) => actual.startsWith('\t'))) return '\t';
  const spaced = pairs.map(([, actual]) => actual).filter((actual) => actual.startsWith('  '));
  const unit = indentUnit(spaced.length > 0 ? file.filter((line) => !line.startsWith('\t')) : file) ?? '    ';
  // A level is no wider than the indentation of an indented line.
  return spaced.reduce((least, actual) => (actual.length < least.length ? actual : least), unit);
}

/** The ways in which the quoted indentation could have come from the real one, and how many slips each takes. */
function rules([quoted, actual]: IndentPair, unit: string): { map: Mapping; slips: number }[] {
  const rescaled = commonWidths.flatMap((width) => {
    const rescale = (indent: string) => {
      const spaces = indent.replaceAll('\t', '').length;
      const tabs = indent.length - spaces;
      // Spaces after tabs, or short of a level, align text and are not levels.
      const levels = tabs || Math.floor(spaces / width);
      return unit.repeat(levels) + ' '.repeat(tabs ? spaces : spaces % width);
    };
    const shift = shifting(rescale(quoted), actual);
    const slips = 1 + 2 * Number(rescale(quoted) !== actual) + (width === 3 ? 0.5 : 0);
    return shift ? [{ map: (indent: string) => shift(rescale(indent)), slips }] : [];
  });
  const shift = shifting(quoted, actual);
  return shift ? [{ map: shift, slips: 1 }, ...rescaled] : rescaled;
}

/** Adds or removes at the margin whatever turns `from` into `to`. */
function shifting(from: string, to: string): Mapping | undefined {
  if (to.endsWith(from)) return (indent) => to.slice(0, to.length - from.length) + indent;
  if (!from.endsWith(to)) return undefined;
  const extra = from.slice(0, from.length - to.length);
  return (indent) => (indent.startsWith(extra) ? indent.slice(extra.length) : undefined);
}

/** When no rule fits, maps only the depths that were quoted, provided that they keep their order. */
function lookUp(pairs: IndentPair[], wanted: string[]): Indents | undefined {
  const known = new Map(pairs);
  const depths = [...known].sort(([a], [b]) => a.length - b.length).map(([, actual]) => actual);
  const ordered = stepsOf(depths).length === depths.length - 1;
  const consistent = pairs.every(([quoted, actual]) => known.get(quoted) === actual);
  return ordered && consistent && wanted.every((indent) => known.has(indent)) ? known : undefined;
}
