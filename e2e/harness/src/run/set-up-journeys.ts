import { execFileSync, spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { SERVICES } from '@aviso/testbed';
import { provideServers, stopServers } from './servers';

/** Journeys run the services from dist/. It is built here, so that no way of starting Jest can test an old one. */
export default async function setUpJourneys() {
  const build = spawnSync(process.execPath, ['tools/set-up.mjs'], { stdio: 'inherit' });
  if (build.status !== 0) {
    await stopServers();
    throw new Error('The build failed, so no test was run.');
  }
  fillCompileCache();
  await provideServers({ withKafka: true });
}

/**
 * The journeys start hundreds of processes. From Node 22, a cache of compiled code takes a third off each start. Node
 * writes it as a process exits, which a process that is killed never does, so it is filled here.
 */
function fillCompileCache() {
  process.env.NODE_COMPILE_CACHE = resolve('node_modules/.cache/compiled');
  const folders = ['libs/api/host', ...SERVICES.map((service) => `apps/${service}`)];
  const preloads = folders.flatMap((folder) => ['--require', `./dist/${folder}/src`]);
  execFileSync(process.execPath, [...preloads, 'bin/aviso.js', '--help']);
}
