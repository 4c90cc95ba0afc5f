// Options for a test that needs what Wine lacks, so that it says there that it skipped.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

function canLinkFolders() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'srelay-link-'))
  try {
    fs.symlinkSync(path.join(folder, 'target'), path.join(folder, 'link'), 'junction')
    return true
  } catch {
    return false
  } finally {
    fs.rmSync(folder, { recursive: true })
  }
}

export const withLinks = { skip: process.platform === 'win32' && !canLinkFolders() && 'needs junctions' }
