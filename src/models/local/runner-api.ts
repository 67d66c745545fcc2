// What the engine and the process that holds a model say to each other.
import type { ChatHistoryItem, ChatModelFunctions, ChatModelResponse } from 'node-llama-cpp';
import type { Usage } from '../../protocol/events/models.ts';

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
  /** The reply as the model wrote it. Sending it back unchanged lets the model reuse its cache. */
  response: ChatModelResponse['response'];
  cutOff: boolean;
  usage: Usage;
}

export interface RunnerApi {
  load(options: LoadOptions): Promise<Loaded>;
  generate(prompt: Prompt): Promise<Generated>;
  /** Asks the reply that is being generated to end. */
  abort(): void;
}
