import { execFileSync } from 'node:child_process';
import { readdirSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

/** These are not services, and have builds of their own or none. */
const NOT_COMPILED = ['apps/e2e', 'apps/panel'];

/** Builds the services of a commit in an empty folder. It uses this checkout's packages, so that nothing is downloaded. */
export function buildCommit(commit: string, folder: string): void {
  execFileSync('tar', ['-x', '-C', folder], { input: archiveOf(commit) });
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  const projects = ['apps', 'libs']
    .flatMap((kind) =>
      readdirSync(join(folder, kind), { recursive: true, encoding: 'utf8' })
        .filter((path) => basename(path) === 'project.json')
        .map((path) => join(kind, dirname(path))),
    )
    .filter((project) => !NOT_COMPILED.includes(project));
  execFileSync(process.execPath, ['tools/compile.mjs', ...projects], { cwd: folder });
}

function archiveOf(commit: string): Buffer {
  try {
    return execFileSync('git', ['archive', commit], { maxBuffer: Infinity });
  } catch (cause) {
    throw new Error(`This needs git, and a clone that has commit ${commit}. Run git fetch --unshallow.`, {
      cause,
    });
  }
}
