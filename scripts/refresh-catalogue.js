// Rewrites src/models/catalogue.json from the model data in the newest @earendil-works/pi-ai (MIT).
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const source = '@earendil-works/pi-ai';

/** Our provider, and the file that describes its models. */
const files = {
  anthropic: 'anthropic',
  openai: 'openai',
  gemini: 'google',
  deepseek: 'deepseek',
  kimi: 'moonshotai',
  glm: 'zai',
  qwen: 'qwen-token-plan',
  mistral: 'mistral',
  xai: 'xai',
  openrouter: 'openrouter',
};

/** Every `chat` model in the source calls tools. Qwen's file is of a plan that also resells other makers' models. */
const isWanted = (provider, { type, id }) =>
  type === 'chat' && !/:batch$|^deep-research|robotics/.test(id) && (provider !== 'qwen' || id.startsWith('qwen'));

/** In the source, null marks a level that the model lacks, and the top two exist only where they are named. */
function effortsOf({ reasoning, thinkingLevelMap: levels, compat }) {
  if (!reasoning || !levels || compat?.supportsReasoningEffort === false) return [];
  return ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'].filter((effort) => {
    const sent = levels[effort === 'none' ? 'off' : effort];
    return sent === undefined ? !['xhigh', 'max'].includes(effort) : sent?.toLowerCase() === effort;
  });
}

/** A cache price of zero in the source means that there is no separate price. */
const ratesOf = ({ input, output, cacheRead, cacheWrite }) => ({
  input,
  output,
  cacheRead: cacheRead || input,
  cacheWrite: cacheWrite || input,
});

/** Subscription plans and routers list a price of zero or less, which is no price at all. */
function priceOf({ id, cost }) {
  if (!(cost.input > 0) && !id.endsWith(':free')) return undefined;
  const tiers = cost.tiers?.map((tier) => ({ above: tier.inputTokensAbove, ...ratesOf(tier) }));
  return { ...ratesOf(cost), tiers };
}

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'sightline-catalogue-'));
const run = (command, ...args) => execFileSync(command, args, { cwd: folder, encoding: 'utf8' }).trim();
try {
  // Without a version, npm picks the newest release that supports this Node, which can be a far older one.
  const release = `${source}@${run('npm', 'view', source, 'version')}`;
  run('tar', '-xzf', run('npm', 'pack', '--silent', release));
  const lines = Object.entries(files).flatMap(([provider, file]) => {
    const byApi = JSON.parse(fs.readFileSync(path.join(folder, `package/dist/providers/data/${file}.json`), 'utf8'));
    return Object.values(byApi)
      .flatMap((models) => Object.values(models))
      .filter((model) => isWanted(provider, model))
      .map((model) =>
        JSON.stringify({
          name: `${provider}/${model.id}`,
          contextWindow: model.contextWindow,
          maxOutput: model.maxTokens,
          vision: model.input.includes('image'),
          efforts: effortsOf(model),
          price: priceOf(model),
        }),
      );
  });
  const text = `{"source":"${release} (MIT)","models":[\n${lines.join(',\n')}\n]}\n`;
  fs.writeFileSync(new URL('../src/models/catalogue.json', import.meta.url), text);
  console.log(`Wrote ${lines.length} models from ${release}.`);
} finally {
  fs.rmSync(folder, { recursive: true, force: true });
}
