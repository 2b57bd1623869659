import {
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeWhole } from './write-whole';

let folder, file;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'aviso-test-'));
  file = join(folder, 'entregas año.csv');
  writeFileSync(file, 'earlier');
});
afterEach(() => rmSync(folder, { recursive: true }));

async function* parts(...steps) {
  for (const step of steps) yield typeof step === 'function' ? step() : step;
}

it('replaces the file only at the end', async () => {
  await writeWhole(
    file,
    parts('it was ', () => readFileSync(file)),
  );

  expect(readFileSync(file, 'utf8')).toBe('it was earlier');
  expect(readdirSync(folder)).toHaveLength(1);
});

it('leaves the earlier file, and no draft, if the content fails', async () => {
  const failing = parts('half', () => Promise.reject(new Error('Cut.')));

  await expect(writeWhole(file, failing)).rejects.toThrow('Cut.');

  expect(readFileSync(file, 'utf8')).toBe('earlier');
  expect(readdirSync(folder)).toHaveLength(1);
});

it('writes through a link', async () => {
  const link = join(folder, 'latest.csv');
  symlinkSync(file, link);

  await writeWhole(link, parts('later'));

  expect([lstatSync(link).isSymbolicLink(), readFileSync(file, 'utf8')]).toEqual([true, 'later']);
});

it.each([
  ['.', 'is not a file'],
  ['missing/file.csv', 'cannot be written: ENOENT'],
])('refuses %s before it asks for any content', async (name, words) => {
  const content = jest.fn();
  await expect(writeWhole(join(folder, name), parts(content))).rejects.toThrow(words);
  expect(content).not.toHaveBeenCalled();
});
