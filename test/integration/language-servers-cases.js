// A small project for each real server. `breaks` is an edit to `library` that breaks `brokenLine` of `user`, and
// deleting the library breaks the line `deletes`. Both files have an old error.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { appRoot } from '../../src/platform/app-paths.ts';
import { scratchFolder } from '../support/scratch.js';
import { condaProgram, prefix } from './packages.js';

const typescript = {
  name: 'typescript',
  library: 'src/price.ts',
  user: 'src/cart.ts',
  files: {
    'tsconfig.json': '{ "compilerOptions": { "strict": true, "module": "preserve", "types": [] } }',
    'src/price.ts': "export function total(net: number) {\n  return net;\n}\nexport const old: number = 'one';\n",
    'src/cart.ts': "import { total } from './price';\nexport const older: string = 1;\nexport const sum = total(2);\n",
  },
  breaks: ['net: number', 'net: number, tax: number'],
  brokenLine: 3,
  deletes: 1,
  symbol: 'total',
  comment: '//',
};

const rustup = { RUSTUP_HOME: path.join(os.userInfo().homedir, '.rustup') };
const hasRust = spawnSync('rust-analyzer', ['--version'], { env: { ...process.env, ...rustup } }).status === 0;
const rust = {
  title: 'rust-analyzer',
  name: 'rust',
  library: 'src/price.rs',
  user: 'src/lib.rs',
  files: {
    'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/price.rs': 'pub fn total(net: u32) -> u32 {\n    net\n}\npub fn old() -> u32 {\n    true\n}\n',
    'src/lib.rs':
      'pub mod price;\npub fn older() -> bool {\n    1u8\n}\npub fn sum() -> u32 {\n    price::total(2)\n}\n',
  },
  breaks: ['net: u32', 'net: u32, _tax: u32'],
  // It notices a deleted file in its own time, so a test of that would be a race.
  brokenLine: 6,
  symbol: 'total',
  comment: '//',
  env: rustup,
};

export const cases = [
  { ...typescript, title: 'typescript-language-server', typescript: path.join(prefix, 'node_modules/typescript') },
  { ...typescript, title: 'the server of TypeScript 7', typescript: path.join(appRoot, 'node_modules/typescript') },
  {
    title: 'pyright',
    name: 'python',
    library: 'shop/price.py',
    user: 'shop/cart.py',
    files: {
      'pyproject.toml': '[project]\nname = "shop"\n',
      'shop/__init__.py': '',
      'shop/price.py': "def total(net: int):\n    return net\n\nold: int = 'one'\n",
      // Only the project's own environment has `taxes`.
      'shop/cart.py': 'from shop.price import total\nimport taxes\nolder: str = 1\nresult = total(taxes.rate)\n',
    },
    breaks: ['net: int', 'net: str'],
    brokenLine: 4,
    deletes: 1,
    symbol: 'total',
    comment: '#',
    setUp(root) {
      execFileSync('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: root });
      const [packages] = fs.globSync('.venv/lib/*/site-packages', { cwd: root });
      fs.writeFileSync(path.join(root, packages, 'taxes.py'), 'rate: int = 2\n');
    },
  },
  {
    title: 'gopls',
    name: 'go',
    library: 'price/price.go',
    user: 'cart/cart.go',
    files: {
      'go.mod': 'module example.com/shop\n\ngo 1.19\n',
      'price/doc.go': 'package price\n',
      'price/price.go': 'package price\n\nfunc Total(net int) int { return net }\n\nvar Old int = "one"\n',
      'cart/cart.go':
        'package cart\n\nimport "example.com/shop/price"\n\nvar Older string = 1\nvar Sum = price.Total(2)\n',
    },
    breaks: ['net int', 'net, tax int'],
    brokenLine: 6,
    deletes: 6,
    symbol: 'Total',
    comment: '//',
    env: { GOBIN: path.dirname(condaProgram('gopls')) },
  },
  // Debian's rust-analyzer is too old, so this case runs where rustup has one.
  ...(hasRust ? [rust] : []),
  {
    title: 'clangd',
    name: 'c',
    library: 'price.h',
    user: 'cart.c',
    files: {
      'compile_flags.txt': '-xc\n',
      'price.h': 'int total(int net);\n',
      'cart.c': '#include "price.h"\nint older(void) { return unknown; }\nint sum(void) { return total(2); }\n',
    },
    breaks: ['int net', 'int net, int tax'],
    brokenLine: 3,
    symbol: 'total',
    comment: '//',
  },
];

/** Makes the project, and returns it with the variables that its server needs. */
export function prepare({ files, typescript, setUp, env = {} }) {
  const root = scratchFolder(files);
  if (typescript) {
    fs.mkdirSync(path.join(root, 'node_modules'));
    fs.symlinkSync(typescript, path.join(root, 'node_modules/typescript'));
  }
  setUp?.(root);
  return { root, env };
}
