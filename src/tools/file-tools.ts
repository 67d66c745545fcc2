import { applyPatchTool } from './apply-patch.ts';
import { editTool } from './edit.ts';
import { globTool } from './glob.ts';
import { grepTool } from './grep.ts';
import { readTool } from './read.ts';
import type { Tool } from './tool.ts';
import { writeTool } from './write.ts';

export const fileTools: Tool[] = [readTool, grepTool, globTool, editTool, writeTool, applyPatchTool];
