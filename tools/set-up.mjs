// Runs before `npm start` and `npm test`: installs and builds whatever is missing or stale. Needs only Node.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function step(title, npmArguments) {
  console.log(`${title}…`);
  const { status, stdout, stderr } = spawnSync('npm', npmArguments, { encoding: 'utf8' });
  if (status === 0) return;
  console.error(`${stdout}${stderr}\n"npm ${npmArguments.join(' ')}" failed.`);
  process.exit(1);
}

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  step('Installing packages (about a minute, the first time)', ['ci', '--include=dev', '--ignore-scripts']);
}
step('Building', ['run', 'build']);
