// The commands of a command line in order, each with the folder that it runs in and the way that its output takes.
import path from 'node:path';
import type { Parser } from 'web-tree-sitter';
import { type Pipeline, pipelinesOf, type Stage } from '../../safety/shell/pipelines.ts';
import { operands, texts, type Word } from '../../safety/shell/words.ts';
import { programName } from '../../safety/shell/wrappers.ts';
import { type Candidate, recognise } from './recognise.ts';
import { unwrapped } from './wrappers.ts';

export interface Command {
  stage: Stage;
  pipeline: Pipeline;
  /** The program and its arguments, without wrappers. */
  program: string;
  args: Word[];
  candidate?: Candidate;
  directory?: string;
  /** The stages that its output passes through, and the file in which that ends. */
  filters: Stage[];
  outputFile?: string;
  /** It reads what the stage before it prints. */
  piped: boolean;
  /** It runs between `git stash` and `git stash pop`. */
  baseline: boolean;
  repeated: boolean;
  /** `set -e` and `set -o pipefail` are in force. */
  errexit: boolean;
  pipefail: boolean;
}

export interface CommandLine {
  list: Pipeline[];
  commands: Command[];
}

type Shell = Pick<Command, 'directory' | 'errexit' | 'pipefail'> & { previous?: string };
type Surroundings = Pick<Command, 'filters' | 'outputFile' | 'repeated'> & { shell: Shell; depth: number };

const deepestScript = 4;
const mostStages = 50;

function entered(from: string | undefined, to: string | undefined): string | undefined {
  if (to === undefined) return from;
  return from === undefined || /^[/$]/.test(to) ? to : path.posix.join(from, to);
}

function setOptions(shell: Shell, args: string[]): void {
  args.forEach((arg, at) => {
    if (/^[-+][a-z]*e[a-z]*$/.test(arg)) shell.errexit = arg.startsWith('-');
    if (arg === 'errexit' || arg === 'pipefail') shell[arg] = args[at - 1]?.startsWith('-') ?? false;
  });
}

function changeShell(shell: Shell, { program, args }: Command): void {
  if (program === 'set') setOptions(shell, texts(args));
  if (!/^(cd|pushd|popd)$/.test(program)) return;
  const target = operands(args)[0]?.text ?? '~';
  const back = program === 'popd' || target === '-';
  [shell.previous, shell.directory] = [shell.directory, back ? shell.previous : entered(shell.directory, target)];
}

/** Whether the changes are put aside after this command, or undefined if it has no say in that. */
function stashes({ program, args }: Command): boolean | undefined {
  const [verb, action = 'push'] = program === 'git' ? texts(operands(args, '-C -c -m --message')) : [];
  if (verb !== 'stash' || /^(list|show|drop|clear|create|store)$/.test(action)) return undefined;
  return !/^(pop|apply|branch)$/.test(action);
}

/** The script of a `bash -c` becomes that stage's body, in which no pipeline has a place in the text. */
export function commandLineOf(parser: Parser, text: string): CommandLine {
  const commands: Command[] = [];
  let baseline = false;

  function visitStage(stage: Stage, pipeline: Pipeline, around: Surroundings): void {
    const { shell, depth, ...route } = around;
    const { words, script, folder } = unwrapped(stage.words, stage.heredoc);
    const directory = entered(shell.directory, folder);
    if (script !== undefined && depth < deepestScript) {
      const inner = { directory, errexit: false, pipefail: false };
      setOptions(inner, texts(words));
      Object.assign(stage, { type: 'subshell', body: pipelinesOf(parser, script), words: [] });
      visit(stage.body, { ...route, shell: inner, depth: depth + 1 });
    } else if (stage.type === 'command') {
      const { errexit, pipefail } = shell;
      const named = {
        program: programName(words[0]),
        args: words.slice(1),
        candidate: recognise(words, stage.heredoc),
      };
      const piped = stage !== pipeline.stages[0];
      const command = { stage, pipeline, ...named, ...route, directory, piped, baseline, errexit, pipefail };
      commands.push(command);
      changeShell(shell, command);
      baseline = stashes(command) ?? baseline;
    } else {
      const repeated = route.repeated || stage.type === 'loop';
      visit(stage.body, { ...around, repeated, shell: stage.type === 'subshell' ? { ...shell } : shell });
    }
  }

  function visit(list: Pipeline[], around: Surroundings): void {
    for (const pipeline of list) {
      const { stages } = pipeline;
      if (stages.length > mostStages) continue;
      if (around.depth > 0) pipeline.start = -1;
      stages.forEach((stage, at) => {
        const ownFile = stages.slice(at).find(({ outputFile }) => outputFile)?.outputFile;
        visitStage(stage, pipeline, {
          ...around,
          shell: stages.length > 1 ? { ...around.shell } : around.shell,
          filters: [...stages.slice(at + 1), ...(ownFile ? [] : around.filters)],
          outputFile: ownFile ?? around.outputFile,
        });
      });
    }
  }

  const list = pipelinesOf(parser, text);
  visit(list, { shell: { errexit: false, pipefail: false }, filters: [], repeated: false, depth: 0 });
  return { list, commands };
}
