import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parsers } from 'prettier/plugins/markdown';
import { pages } from '../../../e2e/harness/src/manual';

const ROOT_PAGES = readdirSync('.').filter((name) => name.endsWith('.md'));
const read = (path) => readFileSync(path, 'utf8');
const descendants = (node) => [node, ...(node.children ?? []).flatMap(descendants)];
const wordsOf = (node) =>
  descendants(node)
    .map(({ value }) => value ?? '')
    .join('');

const trees = new Map();

async function nodesOf(page, ...types) {
  if (!trees.has(page)) trees.set(page, await parsers.markdown.parse(read(page), {} as never));
  return descendants(trees.get(page)).filter(({ type }) => types.includes(type));
}

/** The relative links of a page, each with the path from the repository's root that it leads to. */
async function linksOf(page) {
  return (await nodesOf(page, 'link', 'image', 'definition'))
    .filter(({ url }) => !/^[a-z]+:/.test(url))
    .map(({ url }) => {
      const [file, anchor] = decodeURI(url).split('#');
      return { url, anchor, path: file ? join(dirname(page), file) : page };
    });
}

/** GitHub makes a heading's anchor by dropping its punctuation and putting a hyphen for each space. */
async function anchorsOf(page) {
  return (await nodesOf(page, 'heading')).map((heading) =>
    wordsOf(heading)
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

/** The text of each source file of the product. */
function sourcesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return ['node_modules', 'test'].includes(entry.name) ? [] : sourcesIn(path);
    return /(?<!\.spec)\.tsx?$/.test(path) ? [read(path)] : [];
  });
}

const SOURCE = ['apps', 'libs'].flatMap(sourcesIn).join('\n');

test.each([...ROOT_PAGES, ...pages()])('every link and anchor of %s resolves', async (page) => {
  const broken = [];
  for (const { url, path, anchor } of await linksOf(page)) {
    if (!existsSync(path) || (anchor && !(await anchorsOf(path)).includes(anchor))) broken.push(url);
  }
  expect(broken).toEqual([]);
});

test("the README's index links every page", async () => {
  const linked = (await linksOf('README.md')).map(({ path }) => path);
  expect(
    [...ROOT_PAGES, ...pages()].filter((page) => page !== 'README.md' && !linked.includes(page)),
  ).toEqual([]);
});

test('no two pages have the same name, since tests find a page by its name', () => {
  const names = pages().map((page) => basename(page));
  expect(names).toEqual([...new Set(names)]);
});

test('the pages that messages and deployment files name exist', () => {
  const text = [SOURCE, ...['docker-compose.yml', 'monitoring/alerts.yml'].map(read)].join('\n');
  expect(text.match(/\bdocs\/[\w/.-]+\.md/g).filter((path) => !existsSync(path))).toEqual([]);
});

test('the reference lists each variable that the code reads, once, and no other', async () => {
  // A read is a name quoted by itself, or a property of the environment. A name inside a message is not one,
  // nor is a variable that the code sets for a library.
  const reads =
    /(?<=')(?:AVISO|AWS|OTEL|XDG)_[A-Z0-9_]*[A-Z0-9](?=')|(?<=process\.env\.)[A-Z][A-Z0-9_]+\b(?! \?\?=)/g;
  const firstCells = (await nodesOf('docs/reference/configuration.md', 'tableRow')).map(
    (row) => row.children[0],
  );
  const listed = firstCells.flatMap(descendants).filter(({ type }) => type === 'inlineCode');

  expect(listed.map(wordsOf).sort()).toEqual([...new Set(SOURCE.match(reads))].sort());
});
