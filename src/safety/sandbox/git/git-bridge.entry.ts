// Stands in for ssh, a remote helper or a signing program. The real one runs outside the sandbox, with the user's
// credentials, and only its input and output pass through here.
import fs from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { without } from '../../../platform/login-environment.ts';
import { callBroker, type GitHelper, type Plan, signers, useVariable } from './contract.ts';
import { runAttached } from './invocation.ts';

const [planFile = '', program = '', ...args] = process.argv.slice(2);
const plan: Plan = JSON.parse(fs.readFileSync(planFile, 'utf8'));
const after = (option: string) => (args.includes(option) ? args[args.indexOf(option) + 1] : undefined);
const last = args.at(-1) ?? '';
const version = Number(/version=(\d)/.exec(process.env.GIT_PROTOCOL ?? '')?.[1]) || undefined;

/** Returns undefined for work that needs no credentials, such as checking a signature. */
function helperOf(): GitHelper | undefined {
  switch (program) {
    case 'ssh': {
      const [, service, quoted] = /^git-(upload|receive)-pack '(.*)'$/.exec(last) ?? [];
      if (!quoted) return undefined;
      const use = service === 'receive' ? 'push' : 'fetch';
      return {
        kind: 'ssh',
        use,
        host: args.at(-2) ?? '',
        port: Number(after('-p')) || undefined,
        path: quoted,
        version,
      };
    }
    case 'git-upload-pack':
    case 'git-receive-pack':
      return {
        kind: 'local',
        use: program === 'git-receive-pack' ? 'push' : 'fetch',
        path: path.resolve(last),
        version,
      };
    case signers.openpgp:
    case signers.x509: {
      const key = after('-bsau');
      return key === undefined ? key : { kind: 'sign', format: program === signers.x509 ? 'x509' : 'openpgp', key };
    }
    case signers.ssh:
      return after('-Y') === 'sign' ? { kind: 'sign', format: 'ssh', key: '' } : undefined;
    default: {
      const use = process.env[useVariable] === 'push' ? 'push' : 'fetch';
      const gitFolder = path.resolve(process.env.GIT_DIR ?? '.git');
      return { kind: 'http', use, remote: args[0] ?? '', url: last, gitFolder };
    }
  }
}

function runHere(): Promise<number> {
  const env = without(process.env, (name) => name === 'ELECTRON_RUN_AS_NODE' || name === 'GIT_EXEC_PATH');
  const service = /^git-(.*)/.exec(program)?.[1];
  return service ? runAttached(plan.git, [service, ...args], env) : runAttached(program, args, env);
}

async function runOutside(helper: GitHelper): Promise<number | undefined> {
  // ssh-keygen signs a file, where the others work on their streams.
  const onFiles = helper.kind === 'sign' && helper.format === 'ssh';
  const print = (stream: 'stdout' | 'stderr', base64: string) =>
    onFiles && stream === 'stdout'
      ? fs.promises.appendFile(`${last}.sig`, base64, 'base64')
      : new Promise<void>((resolve) => process[stream].write(base64, 'base64', () => resolve()));
  return callBroker(
    plan,
    async (broker, token) => {
      if (!(await broker.start(token, helper))) return undefined;
      const send = async () => {
        for await (const chunk of onFiles ? Readable.from([fs.readFileSync(last)]) : process.stdin) {
          await broker.write(chunk.toString('base64'));
        }
        await broker.end();
      };
      // A program that ends before it has read everything says why itself.
      send().catch(() => {});
      return broker.exitCode();
    },
    print,
  );
}

const helper = helperOf();
try {
  process.exit((helper && (await runOutside(helper))) ?? (await runHere()));
} catch (error) {
  fs.writeSync(2, `${(error as Error).message}\n`);
  process.exit(128);
}
