// Anthropic Messages, as the scripted server speaks it.
import {
  argumentsOf,
  blocksOf,
  check,
  checkPairing,
  digest,
  fragments,
  namedFrame,
  newId,
  readCall,
  readContent,
} from './scripted-server-rules.js';

const stops = { end: 'end_turn', length: 'max_tokens', pause: 'pause_turn' };
const errorTypes = { 429: 'rate_limit_error', 500: 'api_error', 529: 'overloaded_error' };
/** The conversations that were answered with `pause_turn`, and so may come back ending with that answer. */
const paused = new Set();

function versionOf(model) {
  const [, family, major = 0, minor = 0] = /claude-([a-z]+)-(\d+)(?:-(\d)\b)?/.exec(model) ?? [];
  return { family, version: Number(`${major}.${minor}`) };
}

const prefixOf = (body, length) => digest(body.system, body.tools, body.messages.slice(0, length));

function checkThinking({ body, headers }) {
  const { family, version } = versionOf(body.model);
  const { type, budget_tokens: budget, display } = body.thinking ?? {};
  const refused = {
    enabled: version >= 4.7,
    adaptive: version < 4.6,
    disabled: family === 'fable' || (version >= 5.5 && family !== 'haiku'),
    between_tools: !(family === 'sonnet' && version === 5.5),
  };
  check(!refused[type], `"thinking.type.${type}" is not supported for this model.`);
  check(type !== 'enabled' || (budget >= 1024 && budget < body.max_tokens), 'thinking.budget_tokens is out of range');
  const hasBeta = headers['anthropic-beta']?.includes('thinking-display-updates-2026-08-18');
  check(display !== 'updates' || hasBeta, "thinking.display: Input should be 'summarized' or 'omitted'");
  const { effort } = body.output_config ?? {};
  const since = { low: 4.6, medium: 4.6, high: 4.6, max: 4.6, xhigh: 4.7 };
  check(!effort || version >= since[effort], `This model does not support effort level '${effort}'.`);
}

function checkBlock(body, block, position) {
  const at = `messages.${position}`;
  if (block.type === 'text') {
    check(block.text !== '', `${at}: text content blocks must be non-empty`);
    check(block.text.trim(), `${at}: text content blocks must contain non-whitespace text`);
  } else if (block.type === 'tool_use') {
    check(/^[\w-]+$/.test(block.id), `${at}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'`);
    check(block.input?.constructor === Object, `${at}.tool_use.input: Input should be a valid dictionary`);
  } else if (block.type === 'tool_result') {
    check(!block.is_error || block.content?.length, `${at}: content cannot be empty if \`is_error\` is true`);
    for (const inner of blocksOf(block.content)) checkBlock(body, inner, position);
  } else if (block.type === 'thinking') {
    const [text, prefix] = String(block.signature).split('.');
    const invalid = `${at}: Invalid \`signature\` in \`thinking\` block.`;
    check(text === digest(block.thinking), invalid);
    const bound = versionOf(body.model).version > 5;
    check(!bound || prefix === prefixOf(body, position), `${invalid} The block is bound to a different conversation.`);
  }
}

function readMessage({ role, content }) {
  const blocks = blocksOf(content);
  const ofType = (type) => blocks.filter((block) => block.type === type);
  const calls = ofType('tool_use').map(({ id, name, input }) => readCall(id, name, JSON.stringify(input)));
  const results = ofType('tool_result').map((block) => ({
    role: 'tool',
    callId: block.tool_use_id,
    ...readContent(block.content),
  }));
  if (results.length > 0 && results.length === blocks.length) return results;
  return [...results, { role, ...readContent(blocks), ...(calls.length > 0 && { calls }) }];
}

const errorBody = ({ status, type = errorTypes[status] ?? 'invalid_request_error', code, message }) => ({
  type: 'error',
  error: { type, message, ...(code && { details: { error_code: code } }) },
});

export const messages = {
  read: (body) => ({
    system: readContent(body.system).text,
    tools: (body.tools ?? []).map((tool) => tool.name),
    messages: body.messages.flatMap(readMessage),
  }),

  prompt: (body) => [body.tools, body.system, ...body.messages],

  validate(request) {
    const { body } = request;
    for (const name of ['temperature', 'top_p', 'top_k']) check(!(name in body), `\`${name}\` is not supported.`);
    check(body.max_tokens >= 1, 'max_tokens: Field required');
    check(body.messages.length > 0, 'messages: at least one message is required');
    const markers = JSON.stringify(body).match(/(?<!\\)"cache_control":/g) ?? [];
    check(markers.length <= 4, 'A maximum of 4 blocks with cache_control may be provided.');
    for (const tool of body.tools ?? []) {
      check(/^[\w-]{1,128}$/.test(tool.name) && tool.input_schema?.type === 'object', `tools: ${tool.name} is invalid`);
    }
    checkThinking(request);
    for (const block of blocksOf(body.system)) checkBlock(body, block, 'system');
    const unanswered = (ids) => `\`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${ids}`;
    body.messages.forEach(({ content }, position) => {
      const blocks = blocksOf(content);
      check(blocks.length > 0, `messages.${position}: all messages must have non-empty content`);
      check(blocks.at(-1).type !== 'thinking', 'The final block in an assistant message cannot be `thinking`.');
      for (const block of blocks) checkBlock(body, block, position);
      const calls = blocks.filter((block) => block.type === 'tool_use');
      const next = blocksOf(body.messages[position + 1]?.content).slice(0, calls.length);
      for (const { id } of calls) check(next.map((block) => block.tool_use_id).includes(id), unanswered(id));
    });
    checkPairing(request.messages, {
      unanswered,
      orphan: (id) => `unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${id}`,
    });
    check(
      body.messages.at(-1).role === 'user' || paused.has(prefixOf(body, -1)),
      'This model does not support assistant message prefill. The conversation must end with a user message.',
    );
  },

  events({ body }, reply, usage) {
    const prefix = prefixOf(body, body.messages.length);
    if (reply.stop === 'pause') paused.add(prefix);
    const notes = body.thinking?.display === 'updates';
    const thinking = (text) => [
      { type: 'thinking', thinking: '', signature: '' },
      ...fragments(text).map((piece) => ({ type: 'thinking_delta', thinking: piece })),
      { type: 'signature_delta', signature: `${digest(text)}.${prefix}` },
    ];
    const plain = (text) => [
      { type: 'text', text: '' },
      ...fragments(text).map((piece) => ({ type: 'text_delta', text: piece })),
    ];
    const calls = (reply.calls ?? []).map((call) => [
      { type: 'tool_use', id: newId('toolu_'), name: call.name, input: {} },
      ...fragments(argumentsOf(call)).map((piece) => ({ type: 'input_json_delta', partial_json: piece })),
    ]);
    const blocks = [
      reply.reasoning && thinking(notes ? '' : reply.reasoning),
      reply.commentary && (notes ? thinking : plain)(reply.commentary),
      reply.text !== undefined && plain(reply.text),
      ...calls,
    ].filter(Boolean);
    const counts = {
      input_tokens: usage.input,
      cache_read_input_tokens: usage.cacheRead,
      cache_creation_input_tokens: usage.cacheWrite,
      output_tokens: 1,
    };
    const message = { id: newId('msg_'), type: 'message', role: 'assistant', model: body.model, content: [] };
    const stop = stops[reply.stop] ?? reply.stop ?? (calls.length > 0 ? 'tool_use' : 'end_turn');
    return {
      said: [
        { type: 'message_start', message: { ...message, usage: counts } },
        ...blocks.flatMap(([block, ...deltas], index) => [
          { type: 'content_block_start', index, content_block: block },
          ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
          { type: 'content_block_stop', index },
        ]),
      ],
      closing: [
        {
          type: 'message_delta',
          delta: { stop_reason: stop },
          usage: { input_tokens: null, cache_read_input_tokens: null, output_tokens: usage.output },
        },
        { type: 'message_stop' },
      ],
    };
  },

  frame: namedFrame,
  errorBody,
  errorEvent: errorBody,
  overloaded: { type: 'overloaded_error', message: 'Overloaded' },
  overflow: (_request, size, limit) => ({ message: `prompt is too long: ${size} tokens > ${limit} maximum` }),
  unknownModel: (id) => ({ type: 'not_found_error', message: `model: ${id}` }),
};
