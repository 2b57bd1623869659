import { spawnSync } from 'node:child_process';

const RUN_MS = 600_000;

function chaos(...args: string[]) {
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ['dist/tools/bench/src/chaos/main.js', ...args],
    { encoding: 'utf8', timeout: RUN_MS, maxBuffer: Infinity },
  );
  return { status, output: stdout + stderr };
}

it(
  'accounts for every event through one deal of every kind of fault',
  () => {
    const { status, output } = chaos('--seed', '19', '--events', '2,000', '--rate', '40', '--faults', '20');

    expect(output).toMatch(/^PASSED$/m);
    expect(output).toMatch(/^faults +20 /m);
    expect(output).toMatch(/^deliveries owed +4,000 +[1-9][\d,]* delivered, [1-9]\d* failed$/m);
    expect(output).toMatch(/^attempts recorded +[4-9],\d{3}$/m);
    expect(output).toMatch(/^publishes repeated +[1-9]/m);
    expect(status).toBe(0);
  },
  RUN_MS + 30_000,
);
