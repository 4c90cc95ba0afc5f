// Running another platform's programs on Debian x64, as root. Mounts are made in a namespace that ends with the run.
import fs from 'node:fs'
import path from 'node:path'

import { run } from '../run.mjs'
import { tool } from './toolchain.mjs'

/**
 * Gives the command line that runs `args` in the folder `checkout`.
 * @typedef {(checkout: string, args: string[]) => string[]} Emulator
 */

const APT_INSTALL = 'apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends'

/**
 * @param {string} file
 * @param {string} packages
 */
function installUnless(file, packages) {
  if (!fs.existsSync(file)) run('sh', ['-c', `${APT_INSTALL} ${packages}`])
}

/**
 * Debian 12's Wine 8 runs neither Node 24 nor the addon, so Wine 10 comes in a Debian 13 of its own.
 * Drive C is also the share \\localhost\c$, as on Windows.
 * @type {Emulator}
 */
function wine(checkout, args) {
  const debian = tool('wine', (folder) => {
    installUnless('/usr/sbin/debootstrap', 'debootstrap')
    run('debootstrap', ['--variant=minbase', 'trixie', folder])
    run('chroot', [folder, 'sh', '-c', `${APT_INSTALL} wine wine64`])
  })
  const inside = `[ -d ~/.wine ] || wineboot --init >/dev/null 2>&1
    mkdir -p ~/.wine/dosdevices/unc/localhost && ln -sfn ~/.wine/drive_c ~/.wine/dosdevices/unc/localhost/'c$'
    cd /checkout && wine "$@"; status=$?; wineserver --kill; exit $status`
  const outside = 'mount --bind "$1" "$0/checkout" && shift && exec chroot "$0" "$@"'
  fs.mkdirSync(path.join(debian, 'checkout'), { recursive: true })
  const variables = ['PATH=/usr/bin', 'HOME=/root', 'LANG=C.UTF-8', 'WINEDEBUG=-all', `SRELAY_PROFILE=${process.env.SRELAY_PROFILE ?? ''}`]
  const namespace = ['unshare', '--pid', '--kill-child', `--mount-proc=${debian}/proc`]
  return [...namespace, 'sh', '-c', outside, debian, checkout, 'env', '-i', ...variables, 'sh', '-c', inside, 'sh', ...args]
}

/**
 * The kernel, 6.7 or later, hands each arm64 program to qemu, so that they can start one another.
 * @type {Emulator}
 */
function qemu(checkout, args) {
  installUnless('/usr/bin/qemu-aarch64', 'qemu-user')
  installUnless('/usr/aarch64-linux-gnu/lib/libatomic.so.1', 'libc6-arm64-cross libstdc++6-arm64-cross libatomic1-arm64-cross')
  const launcher = tool('qemu', (folder) => {
    fs.writeFileSync(path.join(folder, 'run'), '#!/bin/sh\nexec /usr/bin/qemu-aarch64 -L /usr/aarch64-linux-gnu "$@"\n', { mode: 0o755 })
  })
  // At offset 16 of an ELF header: an executable or a shared object, for machine 0xb7.
  const rule = String.raw`:arm64:M:16:\x02\x00\xb7\x00:\xfe\xff\xff\xff:${launcher}/run:`
  const script = `misc=/proc/sys/fs/binfmt_misc
    mount -t binfmt_misc none $misc && printf %s "$0" >$misc/register && cd "$1" && shift && exec "$@"`
  return ['unshare', '--map-root-user', '--mount', 'sh', '-c', script, rule, checkout, ...args]
}

/** @type {Record<string, Emulator>} */
export const EMULATORS = { 'win32-x64-msvc': wine, 'linux-arm64-gnu': qemu }
