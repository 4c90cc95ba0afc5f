// A package registry on the loopback interface, so that npm and pnpm choose among the platform packages themselves.
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import http from 'node:http'
import path from 'node:path'

import { engineManifest, manifestIn, publishedManifest } from '../../scripts/release/pack.mjs'
import { PLATFORMS } from '../../scripts/release/platforms.mjs'

/** @param {{ name: string, version: string }} manifest */
export const tarballName = ({ name, version }) => `${name.slice(1).replace('/', '-')}-${version}.tgz`

/** Lists every package, and serves the tarballs in `folder` until the test ends. `fetched` names those asked for. */
export async function registry(t, folder) {
  const manifests = [...['.', 'npm/embed'].map(publishedManifest), ...PLATFORMS.flatMap((it) => [manifestIn(`npm/${it.name}`), engineManifest(it)])]
  const fetched = []
  const server = http.createServer((request, response) => {
    const asked = decodeURIComponent(request.url.slice(1))
    const manifest = manifests.find(({ name }) => name === asked)
    if (manifest) {
      const file = path.join(folder, tarballName(manifest))
      // Without a checksum, pnpm downloads even the packages that it will not use.
      const integrity = `sha512-${createHash('sha512').update(fs.existsSync(file) ? fs.readFileSync(file) : asked).digest('base64')}`
      const versions = { [manifest.version]: { ...manifest, dist: { tarball: `${url}/${tarballName(manifest)}`, integrity } } }
      return response.end(JSON.stringify({ name: asked, 'dist-tags': { latest: manifest.version }, versions }))
    }
    if (asked.endsWith('.tgz')) fetched.push(asked)
    if (!fs.readdirSync(folder).includes(asked)) return response.writeHead(404).end('{}')
    fs.createReadStream(path.join(folder, asked)).pipe(response)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.after(() => server.close())
  const url = `http://127.0.0.1:${server.address().port}`
  return { flag: `--registry=${url}`, fetched }
}
