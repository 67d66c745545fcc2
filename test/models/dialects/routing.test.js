import { expect, test } from 'vitest';
import { loadDialects, routeDialect } from '../../../src/models/dialects/dialects.ts';
import { scratchFolder } from '../../support/scratch.js';

const { dialects, problems } = loadDialects({ home: scratchFolder(), trusted: false });
const named = (name) => routeDialect(dialects, 'any/model', name).dialect;

const routes = {
  claude: `anthropic/claude-sonnet-5 anthropic/claude-opus-4-8 anthropic/claude-haiku-4-5-20251001 anthropic/claude-fable-5-1
    openrouter/anthropic/claude-sonnet-4.6 compatible/us.anthropic.claude-opus-4-5-20251101-v1:0
    compatible/claude-opus-4-5@20251101 compatible/databricks-claude-sonnet-4 anthropic/claude-sonnet-4-6[1m]
    compatible/bedrock/global.anthropic.claude-sonnet-4-6 compatible/Claude-Opus-5`,
  gpt: `openai/gpt-5 openai/gpt-5.4-mini openai/gpt-5.1-codex openai/gpt-6.3-astra openai/gpt-6-luna
    openai/codex-mini-latest openai/chat-latest openrouter/openai/gpt-5.5 compatible/azure/GPT-5.6-sol`,
  'gpt-4': `openai/gpt-4o openai/gpt-4.1-nano openai/gpt-4-turbo openai/o1 openai/o3-pro openai/o4-mini
    openai/chatgpt-4o-latest compatible/gpt-35-turbo groq/openai/gpt-oss-120b ollama/gpt-oss:20b
    compatible/openai.gpt-oss-120b-1:0 openai/ft:gpt-4o-mini-2024-07-18:acme::abc123`,
  gemini: `google/gemini-2.5-pro google/models/gemini-2.5-flash openrouter/google/gemini-3-pro-preview`,
  kimi: `moonshot/kimi-k2-0905-preview moonshot/moonshot-v1-128k groq/moonshotai/kimi-k2-instruct ollama/kimi-k2:1t-cloud
    fireworks/accounts/fireworks/models/kimi-k2p5 compatible/moonshot.kimi-k2-thinking`,
  deepseek: `deepseek/deepseek-chat deepseek/deepseek-reasoner together/deepseek-ai/DeepSeek-V3.1
    compatible/us.deepseek.r1-v1:0 compatible/DeepSeek-R1-Distill-Qwen-32B ollama/deepseek-r1:70b`,
  glm: `zai/glm-4.6 openrouter/z-ai/glm-4.5-air:free cerebras/zai-glm-4.7 compatible/zai-org/GLM-4.5-FP8`,
  qwen: `ollama/qwen3-coder:30b ollama/qwq:32b compatible/qwen3-coder-plus compatible/Qwen/Qwen3-235B-A22B
    ollama/hf.co/unsloth/Qwen3-Coder-30B-A3B-Instruct-GGUF:Q4_K_M compatible/qwen.qwen3-coder-480b-a35b-v1:0
    compatible/qwen2.5-coder-32b-instruct-q4_k_m.gguf lmstudio/mlx-community/Qwen3-32B-4bit`,
  grok: `xai/grok-4 xai/grok-code-fast-1 openrouter/x-ai/grok-4.1-fast`,
  mistral: `mistral/mistral-large-latest mistral/devstral-medium-2507 mistral/codestral-latest ollama/devstral:24b
    mistral/magistral-small-2509 mistral/open-mixtral-8x7b compatible/mistralai_Devstral-Small-2507-Q4_K_M.gguf`,
  small: `ollama/qwen3:4b ollama/qwen2.5-coder:1.5b ollama/llama3.1:8b ollama/deepseek-r1:14b ollama/gemma3:270m
    ollama/gemma3n:e4b ollama/phi4-mini ollama/smollm2 groq/llama-3.1-8b-instant mistral/ministral-8b-latest
    compatible/Meta-Llama-3.1-8B-Instruct-Q5_K_M.gguf compatible/us.meta.llama3-2-3b-instruct-v1:0
    compatible/microsoft/Phi-4-mini-instruct ollama/qwen3:8b-q4_K_M`,
  default: `groq/llama-3.3-70b-versatile openrouter/meta-llama/llama-4-maverick-17b-128e-instruct ollama/gemma3:27b
    openrouter/minimax/minimax-m2 compatible/amazon.nova-pro-v1:0 compatible/command-r-plus ollama/phind-codellama:34b
    compatible/sao10k/l3-euryale-70b deepseek/some-new-model`,
};
const cases = Object.entries(routes).flatMap(([name, ids]) => ids.split(/\s+/).map((id) => [id, name]));

test.each(cases)('%s is addressed as %s', (id, name) => {
  expect(routeDialect(dialects, id).dialect.name).toBe(name);
});

test('a route says which pattern won, and a chosen dialect needs none', () => {
  expect(routeDialect(dialects, 'openai/gpt-4o').pattern).toBe('gpt-4*');
  expect(routeDialect(dialects, 'openai/gpt-4o', 'Qwen')).toEqual({ dialect: named('qwen') });
  expect(() => named('klingon')).toThrow(/no dialect "klingon".*claude, deepseek, default/);
});

test('every built-in prompt is its own, complete and short', () => {
  expect(problems).toEqual([]);
  expect(new Set(dialects.map((dialect) => dialect.system())).size).toBe(dialects.length);
  for (const dialect of dialects) {
    const text = dialect.system();
    expect(text).toContain('`intent`');
    expect(text).not.toContain('{{');
    expect(Buffer.byteLength(text), dialect.name).toBeLessThan(dialect.name === 'small' ? 1000 : 3500);
  }
});

test('a prompt names only tools that its dialect offers', () => {
  for (const dialect of dialects) {
    const mentioned = dialect.system().match(/apply_patch|ask_user|propose_plan|grep|todo|old_string/g) ?? [];
    for (const word of mentioned) expect(dialect.offers(word === 'old_string' ? 'edit' : word), word).toBe(true);
  }
});

test('each tool set has one way to edit', () => {
  const all = ['read', 'edit', 'write', 'apply_patch', 'shell', 'grep', 'mcp__a__b'];
  expect(all.filter(named('claude').offers)).toEqual(['read', 'edit', 'write', 'shell', 'grep', 'mcp__a__b']);
  expect(all.filter(named('gpt').offers)).toEqual(['read', 'apply_patch', 'shell', 'grep', 'mcp__a__b']);
  expect(all.filter(named('small').offers)).toEqual(['read', 'edit', 'write', 'shell']);
});
