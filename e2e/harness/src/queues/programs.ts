import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { eventually } from '@aviso/testbed';

/** Each program, with the folder of Aviso's cache that `.ci/run` installs it into. */
const CACHED_IN = {
  'rabbitmq-server': 'rabbitmq-4.2.5',
  minio: 'minio-2025.01.20-duckdb-1.5.1',
  duckdb: 'minio-2025.01.20-duckdb-1.5.1',
  mailpit: 'mailpit-1.30.1',
  moto_server: 'moto-5.2.5',
  'apicurio-registry': 'apicurio-2.3.1.Final',
  'confluent-python': 'confluent-kafka-2.16.2',
};

type Program = keyof typeof CACHED_IN;

/** The `bin` folder that has a program, in the cache or else on the PATH. */
export function folderWith(program: Program): string | undefined {
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache');
  const folders = [join(cache, 'aviso', CACHED_IN[program], 'bin'), ...process.env.PATH.split(':')];
  return folders.find((folder) => existsSync(join(folder, program)));
}

/** Stands for `describe`. If a program is missing, the tests are skipped under a name that says so. */
export function describeWith(...programs: Program[]): (name: string, tests: () => void) => void {
  const missing = programs.filter((program) => !folderWith(program));
  if (missing.length === 0) return describe;
  return (name) =>
    test.skip(`${name} (needs ${missing.join(' and ')}, which .ci/run installs)`, () => undefined);
}

/** Runs a server until `stop`, or until this process dies. Either ends every process that the server started. */
export async function runServer(command: string[], env: Record<string, string>, readyLine: string) {
  const script = '"$@" </dev/null 2>&1 & read -r _; kill -s KILL 0';
  const shell = spawn('/bin/sh', ['-c', script, 'sh', ...command], { env, detached: true });
  let output = '';
  shell.stdout.on('data', (chunk) => (output += chunk));
  const exited = once(shell, 'exit');
  const stop = async () => {
    shell.stdin.end();
    await exited;
  };
  try {
    await eventually(() => expect(output).toContain(readyLine), { timeoutMs: 90_000 });
  } catch (error) {
    await stop();
    throw error;
  }
  return { stop };
}
