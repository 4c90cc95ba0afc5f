// A real model for tests and benchmarks, which srelay itself downloads once into the git-ignored `.cache/models/`.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

import { engine, executable } from './programs.mjs'
import { repository } from './run.mjs'

const cache = path.join(repository, '.cache')
/** The default, and then one that more mirrors of Hugging Face carry. `SRELAY_TEST_MODEL` names another. */
const MODELS = ['ibm-granite/granite-embedding-97m-multilingual-r2', 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2']

/** @returns {{ model: string, modelFolder: string }} */
function download() {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'srelay-model-'))
  /** @param {string[]} args */
  const srelay = (...args) =>
    spawnSync(executable, [...args, '--json'], { cwd: root, encoding: 'utf8', env: { ...process.env, SRELAY_REGISTRY_DIR: cache, SRELAY_EMBED: engine } })
  try {
    srelay('init', '--yes', '--backfill', 'none')
    for (const model of process.env.SRELAY_TEST_MODEL ? [process.env.SRELAY_TEST_MODEL] : MODELS) {
      const { status, stdout } = srelay('semantic', 'enable', '--model', model)
      if (status === 0) return JSON.parse(stdout)
      console.error(stdout)
    }
    throw new Error('no model could be set up')
  } finally {
    fs.rmSync(root, { recursive: true, force: true })
  }
}

/** @type {ReturnType<typeof download> | undefined} */
let downloaded

/**
 * Gives a throwaway home the model, as if it had been downloaded there, and returns its id.
 * @param {string} home
 */
export function lendModel(home) {
  const { model, modelFolder } = (downloaded ??= download())
  const link = path.join(home, '.sessionrelay-registry', 'models', path.basename(modelFolder))
  fs.mkdirSync(path.dirname(link), { recursive: true })
  fs.symlinkSync(modelFolder, link, 'junction')
  return model
}
