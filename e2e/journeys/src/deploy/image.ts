import { cpSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { shell } from './shell';

const linesOf = (file: string) =>
  readFileSync(file, 'utf8')
    .split('\n')
    .filter((line) => /^[^#]/.test(line));

/** Follows the Dockerfile with no container: each stage is a folder, and its commands run on this machine's Node. */
export async function buildImage(folder: string) {
  const context = join(folder, 'context');
  for (const line of linesOf('.dockerignore').filter((each) => each.startsWith('!'))) {
    cpSync(line.slice(1), join(context, line.slice(1)), { recursive: true });
  }

  let root: string, workdir: string, entrypoint: string[];
  const env: Record<string, string> = {};
  for (const line of linesOf('Dockerfile')) {
    const [instruction, ...words] = line.split(' ');
    if (instruction === 'FROM') root = join(folder, words[2] ?? 'image');
    if (instruction === 'WORKDIR') mkdirSync((workdir = join(root, words[0])), { recursive: true });
    if (instruction === 'RUN') await shell(words.join(' '), workdir);
    if (instruction === 'ENTRYPOINT') entrypoint = JSON.parse(words.join(' '));
    if (instruction === 'ENV')
      Object.assign(env, Object.fromEntries(words.map((word) => word.split(/=(.*)/))));
    if (instruction === 'COPY') {
      const from = words[0].startsWith('--from=') ? join(folder, words.shift().split('=')[1]) : context;
      const target = join(workdir, words.pop());
      for (const name of words) {
        const source = join(from, name);
        const options = { recursive: true, verbatimSymlinks: true };
        cpSync(source, statSync(source).isDirectory() ? target : join(target, name), options);
      }
    }
  }
  return { workdir, entrypoint, env: { ...env, PATH: root + env.PATH.replace('$PATH', process.env.PATH) } };
}
