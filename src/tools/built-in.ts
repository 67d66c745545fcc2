import type { CodeIndex } from '../code-index/code-index.ts';
import { applyPatchTool } from './apply-patch.ts';
import { askUserTool } from './ask-user.ts';
import { editTool } from './edit.ts';
import { globTool } from './glob.ts';
import { grepTool } from './grep.ts';
import { proposePlanTool } from './propose-plan.ts';
import { readTool } from './read.ts';
import { type RecallServices, recallTool } from './recall.ts';
import { repoMapTool } from './repo-map.ts';
import { searchTool } from './search.ts';
import type { ShellServices } from './shell/job.ts';
import { shellTools } from './shell.ts';
import { todoTool } from './todo.ts';
import type { Tool } from './tool.ts';
import { webFetchTool } from './web-fetch.ts';
import { writeTool } from './write.ts';

export const fileTools: Tool[] = [readTool, grepTool, globTool, editTool, writeTool, applyPatchTool];

/** In the order in which a model is told of them. A turn adds `agent`, `skill` and the tools of MCP servers. */
export const builtInTools = (services: ShellServices & RecallServices & { codeIndex: CodeIndex }): Tool[] => [
  ...fileTools,
  searchTool(services.codeIndex),
  repoMapTool,
  ...shellTools(services),
  webFetchTool,
  recallTool(services),
  todoTool,
  askUserTool,
  proposePlanTool,
];
