// Writes a real GGUF of about 100 KB, whose next token depends only on the last, so that llama.cpp says a known thing.
import fs from 'node:fs';

const width = 32;
const types = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };
const bytesOf = (array) => Buffer.from(array.buffer);
const u32 = (value) => bytesOf(Uint32Array.of(value));
const u64 = (value) => bytesOf(BigUint64Array.of(BigInt(value)));
const encoders = {
  u32,
  i32: u32,
  f32: (value) => bytesOf(Float32Array.of(value)),
  bool: (value) => Buffer.of(Number(value)),
  string: (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]),
};

function field([name, type, value]) {
  const head = Array.isArray(value) ? [u32(types.array), u32(types[type]), u64(value.length)] : [u32(types[type])];
  return Buffer.concat([encoders.string(name), ...head, ...[value].flat().map(encoders[type])]);
}

const plainTemplate = `{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>{{ '\\n' }}{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant{{ '\\n' }}{% endif %}`;

/**
 * After a line break, with which every prompt ends, it says `words` and stops; with `endless`, it starts again.
 * With `tools`, its template names them, so calls go through the library's grammar.
 */
export function writeTinyModel(file, { words, endless = false, tools = false, contextLength = 16_384 }) {
  const special = ['<unk>', '<|im_start|>', '<|im_end|>'];
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`);
  const tokens = [...special, ...bytes, '▁', ...words.map((word) => word.replaceAll(' ', '▁'))];
  const [end, lineBreak, first] = [2, special.length + 10, tokens.length - words.length];
  const chain = [lineBreak, ...words.map((_, position) => first + position), endless ? first : end];

  // Each token of the chain has a dimension of its own. All others share the first, and lead to the end.
  const [embedding, output] = [0, 1].map(() => new Float32Array(tokens.length * width));
  for (const token of tokens.keys()) embedding[token * width + chain.slice(0, -1).indexOf(token) + 1] = 1;
  for (const [dimension, next] of [end, ...chain.slice(1)].entries()) output[next * width + dimension] = 20;
  // Where a grammar forbids the end, closing a string or an object is the next best thing.
  for (const character of '"}') output[(special.length + character.charCodeAt(0)) * width] = 10;

  const square = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
  const tensors = [
    ['token_embd', [width, tokens.length], embedding],
    ['output', [width, tokens.length], output],
    ...['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name) => [
      name,
      [width],
      new Float32Array(width).fill(1),
    ]),
    ...square.map((name) => [`blk.0.${name}`, [width, width], new Float32Array(width * width)]),
  ];
  const kinds = tokens.map((_, token) => (token === 0 ? 2 : token < special.length ? 3 : token < first - 1 ? 6 : 1));
  const fields = [
    ['general.architecture', 'string', 'llama'],
    ['llama.context_length', 'u32', contextLength],
    ['llama.embedding_length', 'u32', width],
    ['llama.feed_forward_length', 'u32', width],
    ['llama.block_count', 'u32', 1],
    ['llama.attention.head_count', 'u32', 1],
    ['llama.attention.layer_norm_rms_epsilon', 'f32', 1e-5],
    ['tokenizer.ggml.model', 'string', 'llama'],
    ['tokenizer.ggml.tokens', 'string', tokens],
    ['tokenizer.ggml.token_type', 'i32', kinds],
    ['tokenizer.ggml.bos_token_id', 'u32', 1],
    ['tokenizer.ggml.eos_token_id', 'u32', end],
    ['tokenizer.ggml.add_bos_token', 'bool', false],
    ['tokenizer.ggml.add_space_prefix', 'bool', false],
    ['tokenizer.chat_template', 'string', (tools ? '{# tools #}' : '') + plainTemplate],
  ];
  let offset = 0;
  const index = tensors.flatMap(([name, shape, data]) => {
    const entry = [encoders.string(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(offset)];
    offset += data.byteLength;
    return entry;
  });
  const head = Buffer.concat([
    Buffer.from('GGUF'),
    u32(3),
    u64(tensors.length),
    u64(fields.length),
    ...fields.map(field),
    ...index,
  ]);
  const padding = Buffer.alloc((32 - (head.length % 32)) % 32);
  fs.writeFileSync(file, Buffer.concat([head, padding, ...tensors.map(([, , data]) => bytesOf(data))]));
  return file;
}
