import { execFileSync, spawnSync } from 'node:child_process';

/** A receipt as the API gives it, or the proof that `checkpoint` extends `earlier`. */
export type Claim = { proof: readonly string[]; checkpoint: string } & (
  { entry: string; index: number } | { earlier: string }
);

/** A test never fetches the module. `.ci/run` does. */
const GO = { cwd: __dirname, env: { ...process.env, GOPROXY: 'off' }, maxBuffer: 2 ** 26 };

/** `test` if Go and `golang.org/x/mod` are installed. Otherwise the test is skipped, under a name that says why. */
export function testWithSumdb(name: string, run: () => void | Promise<void>): void {
  if (spawnSync('go', ['mod', 'download'], GO).status === 0) test(name, run);
  else test.skip(`${name} (needs Go, and "go mod download" in e2e/harness/src/sumdb)`, run);
}

/** Go's verdict on each claim: `ok`, or its complaint. */
export function judgeInGo(keys: readonly string[], claims: readonly Claim[]): string[] {
  return ask('judge', { keys, claims });
}

/** Has Go make a key from `seed`, and a log with every proof of every size. `seed` and `entries` are in base64. */
export function buildInGo(log: { keyName: string; seed: string; origin: string; entries: string[] }) {
  return ask('build', log);
}

function ask(command: string, request: object) {
  const input = JSON.stringify(request);
  return JSON.parse(execFileSync('go', ['run', '.', command], { ...GO, input, encoding: 'utf8' }));
}
