import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildCommit } from '@aviso/testbed';

/** The commit of each released format version. Whatever one of them stored must open in this checkout. */
export const RELEASES = [{ version: 1, commit: '1ad074b' }];

/** Builds a commit for the enclosing file or `describe`, and gives its folder. */
export function useCheckoutOf(commit: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'aviso-release-'));
  beforeAll(() => buildCommit(commit, folder));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
