// What the engine and the process that holds a model say to each other. Each job ends with one outcome.
import type { ChatHistoryItem, ChatModelFunctions, ChatModelResponse } from 'node-llama-cpp';
import type { Usage } from '../../protocol/events/models.ts';
import type { ProblemData } from '../../protocol/problem.ts';

export interface LoadOptions {
  file: string;
  /** The most that is wanted. The model's own limit and the free memory may allow less. */
  contextWindow: number;
  threads?: number;
}

export interface Loaded {
  contextWindow: number;
  /** Whether its chat template has a place for tools. */
  functions: boolean;
}

export interface Prompt {
  history: ChatHistoryItem[];
  functions: ChatModelFunctions;
  maxTokens: number;
}

export type Piece =
  | { type: 'reasoning' | 'commentary' | 'text'; text: string }
  | { type: 'call'; position: number; name: string; text: string };

export interface Generated {
  /** Speech and calls as the model wrote them. Sent back like this, they match what it has already read. */
  response: ChatModelResponse['response'];
  cutOff: boolean;
  usage: Usage;
}

export type Job = { load: LoadOptions } | { generate: Prompt };
export type ToRunner = Job | { abort: true };
export type FromRunner = { piece: Piece } | { result: Loaded | Generated } | { problem: ProblemData };
