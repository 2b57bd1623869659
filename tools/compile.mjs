// Compiles the given projects into dist/, which mirrors the source tree. Types are checked by `npm run typecheck`.
// The `@aviso/*` aliases become relative paths, so that dist/ runs on plain Node wherever it is installed.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { transformFileSync } from '@swc/core';

const { paths } = JSON.parse(readFileSync('tsconfig.base.json', 'utf8')).compilerOptions;
const options = { jsc: { baseUrl: resolve('.'), paths } };

for (const projectRoot of process.argv.slice(2)) {
  rmSync(join('dist', projectRoot), { recursive: true, force: true });
  for (const name of readdirSync(join(projectRoot, 'src'), { recursive: true })) {
    const source = join(projectRoot, 'src', name);
    if (name.endsWith('.spec.ts') || statSync(source).isDirectory()) continue;
    const target = join('dist', source.replace(/\.ts$/, '.js'));
    mkdirSync(dirname(target), { recursive: true });
    if (name.endsWith('.ts')) writeFileSync(target, transformFileSync(resolve(source), options).code);
    else copyFileSync(source, target);
  }
}
