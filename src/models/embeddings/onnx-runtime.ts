import type { Runtime } from '../../platform/runtimes/runtime.ts';

const version = '1.31.1';
const ownBuild = `bin/napi-v6/${process.platform}/${process.arch}/`;

/** The package's other dependencies serve only its install script, which fetches libraries for CUDA. */
export const onnxRuntime: Runtime = {
  name: 'onnxruntime',
  version,
  label: 'ONNX Runtime',
  systems: {
    'darwin-arm64': 91_300_000,
    'linux-arm64': 26_100_000,
    'linux-x64': 48_400_000,
    'win32-arm64': 74_400_000,
    'win32-x64': 68_900_000,
  },
  packages: [
    {
      name: 'onnxruntime-common',
      version,
      integrity: 'sha512-F+nnYNiQtmNJ95V6R/isBJqiVpdANCrsMEg1OaF+Bkbl3GAtzWLR7Ng17Ld0QtYtYJyotOHPJzOQn1Y6PLZjpg==',
      bytes: 72_322,
    },
    {
      name: 'onnxruntime-node',
      version,
      integrity: 'sha512-ijnSghbDHVWaQ2nDPmVccPlCHI8kH1Mx1aJ4a/qzRP16bBcVs4E3EqZQKZCkhWnbqN1tuQWxagimFtDpbPYYQw==',
      bytes: 115_391_311,
    },
  ],
  keeps: (file) => file.startsWith(ownBuild) || /^(package\.json|LICENSE.*|dist\/.*\.js(on)?)$/.test(file),
  otherwise: 'Search by words still works, and an embeddings endpoint in Settings adds meaning.',
};
