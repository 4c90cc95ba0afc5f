// A model of a few kilobytes with arbitrary weights, and a stand-in for Hugging Face that serves it on the loopback.
import { once } from 'node:events'
import fs from 'node:fs'
import http from 'node:http'
import path from 'node:path'

const WIDTH = 16
const TOKENS = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', ...[...'abcdefghijklmnopqrstuvwxyz'].flatMap((letter) => [letter, `##${letter}`])]

function weights(seed) {
  const shapes = { 'embeddings.word_embeddings.weight': [TOKENS.length, WIDTH], 'embeddings.position_embeddings.weight': [64, WIDTH], 'embeddings.token_type_embeddings.weight': [2, WIDTH] }
  const matrices = ['attention.self.query', 'attention.self.key', 'attention.self.value', 'attention.output.dense', 'intermediate.dense', 'output.dense']
  for (const name of matrices) shapes[`encoder.layer.0.${name}.weight`] = [WIDTH, WIDTH]
  for (const name of ['embeddings', 'encoder.layer.0.attention.output', 'encoder.layer.0.output']) shapes[`${name}.LayerNorm.weight`] = [WIDTH]
  const [header, values] = [{}, []]
  for (const [name, shape] of Object.entries(shapes)) {
    const start = values.length
    for (let left = shape.reduce((a, b) => a * b); left > 0; left--) values.push(Math.sin(seed * values.length ** 2))
    header[name] = { dtype: 'F32', shape, data_offsets: [4 * start, 4 * values.length] }
  }
  const json = Buffer.from(JSON.stringify(header))
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, Buffer.from(Float32Array.from(values).buffer)])
}

/** Its files, by name. */
export function tinyModel({ seed = 1, type = 'bert' } = {}) {
  const json = (value) => Buffer.from(JSON.stringify(value))
  const special = (content, id) => ({ id, content, single_word: false, lstrip: false, rstrip: false, normalized: false, special: true })
  return {
    'config.json': json({ model_type: type, hidden_size: WIDTH, num_attention_heads: 2, num_hidden_layers: 1, max_position_embeddings: 64, layer_norm_eps: 1e-12, hidden_act: 'gelu' }),
    '1_Pooling/config.json': json({ pooling_mode_cls_token: false }),
    'tokenizer.json': json({
      version: '1.0',
      added_tokens: TOKENS.slice(0, 4).map(special),
      pre_tokenizer: { type: 'BertPreTokenizer' },
      post_processor: { type: 'BertProcessing', cls: ['[CLS]', 2], sep: ['[SEP]', 3] },
      model: { type: 'WordPiece', unk_token: '[UNK]', continuing_subword_prefix: '##', max_input_chars_per_word: 100, vocab: Object.fromEntries(TOKENS.map((token, id) => [token, id])) },
    }),
    'model.safetensors': weights(seed),
  }
}

export function writeModel(folder, files) {
  for (const [name, bytes] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true })
    fs.writeFileSync(path.join(folder, name), bytes)
  }
  return folder
}

/** Serves `files` as any model, until the test ends. `hub.spoil(name, response, body)` may answer instead, by returning true. */
export async function mockHub(t, files) {
  const hub = { files, etag: '"1"', asked: [], spoil: () => false }
  const server = http.createServer((request, response) => {
    const name = request.url.split('/resolve/main/')[1]
    const from = request.headers['if-range'] === hub.etag ? Number(/\d+/.exec(request.headers.range)) : 0
    const body = hub.files[name].subarray(from)
    hub.asked.push({ url: request.url, name, from })
    response.statusCode = from ? 206 : 200
    response.setHeader('ETag', hub.etag).setHeader('Content-Length', body.length)
    if (!hub.spoil(name, response, body)) response.end(body)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.after(() => server.close().closeAllConnections())
  return Object.assign(hub, { url: `http://127.0.0.1:${server.address().port}/` })
}
