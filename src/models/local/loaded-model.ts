// A GGUF model in memory, with the one sequence whose prefix each request reuses.
import path from 'node:path';
import type { ChatModelFunctionCall, Llama, LlamaChat } from 'node-llama-cpp';
import { Problem } from '../../protocol/problem.ts';
import type { Generated, Loaded, LoadOptions, Piece, Prompt } from './runner-api.ts';

/** Kept free, so that the library never makes room by dropping history of its own accord. */
const spareTokens = 64;
const shortestReply = 64;
const sampling = { temperature: 0.6, topK: 20, topP: 0.95, repeatPenalty: false } as const;
const segmentTypes = { thought: 'reasoning', comment: 'commentary' } as const;

async function startLlama(threads: number | undefined, errors: string[]) {
  try {
    const library = await import('node-llama-cpp');
    const llama: Llama = await library.getLlama({
      build: 'never',
      skipDownload: true,
      progressLogs: false,
      maxThreads: threads,
      logLevel: library.LlamaLogLevel.error,
      logger: (_level, message) => errors.push(message.trim()),
    });
    return { llama, Chat: library.LlamaChat };
  } catch (error) {
    throw new Problem(
      'model.runtime',
      `The built-in model runner is missing, or has no build for this computer (${(error as Error).message.split('\n')[0]}). ` +
        'Install Sightline with its optional dependencies, or use Ollama, LM Studio or llama.cpp.',
    );
  }
}

export class LoadedModel {
  static async load({ file, contextWindow, threads }: LoadOptions): Promise<LoadedModel> {
    const errors: string[] = [];
    const { llama, Chat } = await startLlama(threads, errors);
    try {
      const model = await llama.loadModel({ modelPath: file });
      const max = Math.min(contextWindow, model.trainContextSize);
      const context = await model.createContext({ contextSize: { min: Math.min(max, 4096), max }, threads });
      return new LoadedModel(new Chat({ contextSequence: context.getSequence() }), Math.min(max, context.contextSize));
    } catch (error) {
      throw new Problem(
        'model.load',
        `${path.basename(file)} could not be loaded (${errors[0] ?? (error as Error).message}). ` +
          'Download it again if it is damaged, or choose a smaller model if memory is short.',
      );
    }
  }

  private constructor(
    private readonly chat: LlamaChat,
    private readonly contextWindow: number,
  ) {}

  describe(): Loaded {
    const template = this.chat.model.fileInfo.metadata.tokenizer.chat_template ?? '';
    return { contextWindow: this.contextWindow, functions: /\btools\b/.test(template) };
  }

  async generate(prompt: Prompt, signal: AbortSignal, onPiece: (piece: Piece) => void): Promise<Generated> {
    const { history, functions } = prompt;
    const { chatWrapper, model, sequence } = this.chat;
    const { contextText } = chatWrapper.generateContextState({ chatHistory: history, availableFunctions: functions });
    const size = contextText.tokenize(model.tokenizer).length;
    const room = this.contextWindow - size - spareTokens;
    if (room < shortestReply) {
      const message = `The conversation has ${size} tokens, and the model's window is ${this.contextWindow}. Compact it.`;
      throw new Problem('model.overflow', message);
    }

    const before = sequence.tokenMeter.getState();
    const { fullResponse, functionCalls, metadata } = await this.chat.generateResponse(history, {
      ...sampling,
      functions,
      signal,
      maxTokens: Math.min(prompt.maxTokens, room),
      onResponseChunk: ({ segmentType, text }) =>
        onPiece({ type: segmentType ? segmentTypes[segmentType] : 'text', text }),
      onFunctionCallParamsChunk: ({ callIndex, functionName, paramsChunk }) =>
        onPiece({ type: 'call', position: callIndex, name: functionName, text: paramsChunk }),
    });
    const calls = (functionCalls ?? []).map(
      ({ functionName, params, raw }): ChatModelFunctionCall => ({
        type: 'functionCall',
        name: functionName,
        params,
        rawCall: raw,
        result: undefined,
      }),
    );
    // The meter counts the last token that was read as the first that was written.
    const { usedInputTokens, usedOutputTokens } = sequence.tokenMeter.diff(before);
    const input = Math.min(size, usedInputTokens + 1);
    return {
      response: [...fullResponse, ...calls],
      cutOff: metadata.stopReason === 'maxTokens',
      usage: { input, cacheRead: size - input, cacheWrite: 0, output: usedOutputTokens },
    };
  }
}
