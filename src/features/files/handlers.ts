import type { fileCommands } from '../../protocol/commands/files.ts';
import { matchFiles } from '../../workspace/files/file-search.ts';
import type { Handlers } from '../caller.ts';
import { existingFiles, viewFile } from './view-file.ts';

export const fileHandlers: Handlers<typeof fileCommands> = {
  'files.existing': ({ sessionId, paths }, { project }) => existingFiles(project.workdirOf(sessionId).root, paths),

  'file.read': ({ sessionId, path }, { project }) => viewFile(project.workdirOf(sessionId), path),

  'files.search': ({ query }, { project }) => matchFiles(project.root, query),
};
