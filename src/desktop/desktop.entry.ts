// Electron becomes ready only once this module has finished loading, which includes the import.
import module from 'node:module';
import { cacheCompiledCode } from '../platform/app-paths.ts';

cacheCompiledCode();
await import('./main.ts');
// Node writes the cache as it exits, which Electron does not let it do.
setTimeout(module.flushCompileCache, 3000).unref();
