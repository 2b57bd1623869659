// Compiles the given projects into dist/, which mirrors the source tree. Types are checked by `npm run typecheck`.
// The `@aviso/*` aliases become relative paths, so that dist/ runs on plain Node wherever it is installed.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { transformFileSync } from '@swc/core';

const { paths } = JSON.parse(readFileSync('tsconfig.base.json', 'utf8')).compilerOptions;
const options = { jsc: { baseUrl: resolve('.'), paths } };

// swc writes `export *` with one getter for all names, which V8 cannot optimise, and every call between libraries passes
// through it. Plain values do the same here, because no module reassigns an export and no imports form a cycle.
const STAR_GETTER = /get: function\(\) \{\s*return from\[k\];\s*\}/;

function compile(source) {
  const { code } = transformFileSync(resolve(source), options);
  if (code.includes('function _export_star(') && !STAR_GETTER.test(code))
    throw new Error('swc now writes `export *` in another way. Update STAR_GETTER in tools/compile.mjs.');
  return code.replace(STAR_GETTER, 'value: from[k]');
}

for (const projectRoot of process.argv.slice(2)) {
  rmSync(join('dist', projectRoot), { recursive: true, force: true });
  for (const name of readdirSync(join(projectRoot, 'src'), { recursive: true })) {
    const source = join(projectRoot, 'src', name);
    if (name.endsWith('.spec.ts') || statSync(source).isDirectory()) continue;
    const target = join('dist', source.replace(/\.ts$/, '.js'));
    mkdirSync(dirname(target), { recursive: true });
    if (name.endsWith('.ts')) writeFileSync(target, compile(source));
    else copyFileSync(source, target);
  }
}
