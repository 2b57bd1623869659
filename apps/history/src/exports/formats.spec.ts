import { execFileSync } from 'node:child_process';
import { testWith } from '@aviso/harness/manual';
import { chunksOf } from './chunks';
import { csvFormat, JSON_LINES } from './formats';

const ROW = {
  created_at: new Date('2026-10-12T16:15:00Z'),
  delivery_id: 'dlv_1',
  event_id: 'evt_1',
  subject: 'Muñoz; "Hijos",\r\nS.A.',
  type: 'invoice.issued',
  endpoint_id: 'ep_1',
  url: null,
  status: 'pending',
  reason: null,
  attempt_count: 0,
  status_code: null,
  error: null,
  last_attempt_at: null,
  delivered_at: null,
  origin_tenant_id: null,
};
const CDC = '01800695631001001000000612021112917595714694';
const it = testWith('python3');

/** The cells as Python's reader sees them, which is not the library that wrote them. */
function cellsOf(text, delimiter = ',', strict = true): string[][] {
  const script = `
import csv, io, json, sys
file = io.TextIOWrapper(sys.stdin.buffer, encoding='utf-8-sig', newline='')
print(json.dumps(list(csv.reader(file, delimiter=sys.argv[1], strict=sys.argv[2] == 'true'))))`;
  const args = ['-c', script, delimiter, String(strict)];
  return JSON.parse(execFileSync('python3', args, { input: text, stdio: 'pipe' }).toString());
}
const fileOf = (format, subjects) =>
  format.head + format.write(subjects.map((subject) => ({ ...ROW, subject })));
const subjectsIn = (cells) => cells.slice(1).map((row) => row[cells[0].indexOf('subject')]);

async function chunksFor(format, pages) {
  const chunks = [];
  for await (const chunk of chunksOf(pages, format)) chunks.push(chunk);
  return chunks;
}

describe('a CSV', () => {
  it.each([
    [undefined, ','],
    ['comma', ','],
    ['semicolon', ';'],
  ])('with excel=%s has a byte order mark, and the fields of JSON Lines', (excel, delimiter) => {
    const text = fileOf(csvFormat(excel), [ROW.subject]);
    const fields = JSON.parse(JSON_LINES.write([ROW]));

    expect([...Buffer.from(text).subarray(0, 3)]).toEqual([0xef, 0xbb, 0xbf]);
    expect(cellsOf(text, delimiter)).toEqual([
      Object.keys(fields),
      Object.values(fields).map((value) => String(value ?? '')),
    ]);
  });

  it.each([
    [undefined, ','],
    [undefined, ';'],
    ['semicolon', ','],
    ['semicolon', ';'],
    ['comma', '\t'],
  ])('with excel=%s has no formula for a reader that splits at %j', (excel, delimiter) => {
    const subjects = ['', ' ', '\t', '\r', 'a;', 'a,', 'a\t', 'a\n', 'a;"', 'a, '].flatMap((before) =>
      ['=1+1', '+A1', '-A1', '@SUMA(A1)', '＝1', '-1'].map((formula) => before + formula),
    );

    const cells = cellsOf(fileOf(csvFormat(excel), subjects), delimiter, false).flat();

    expect(cells.filter((cell) => cell.includes('@SUMA(A1)'))).toHaveLength(10);
    expect(cells.filter((cell) => /^\s*[=+\-@＝]/.test(cell))).toEqual([]);
  });

  it('keeps Excel from reading an id as a number or a date, and gives programs the id as it is', () => {
    const [numeric, others] = [
      [CDC, '0042', '12-10', '1E5', '001-001-0000061'],
      ['DTE-01-0042', 'a=b', 'e', 'doc_57'],
    ];
    const subjects = [...numeric, ...others];

    expect(subjectsIn(cellsOf(fileOf(csvFormat(), subjects)))).toEqual(subjects);
    expect(subjectsIn(cellsOf(fileOf(csvFormat('comma'), [...subjects, '-1'])))).toEqual([
      ...numeric.map((subject) => `'${subject}`),
      ...others,
      "'-1",
    ]);
  });
});

describe.each([
  ['csv', csvFormat(), (text) => cellsOf(text).slice(1)],
  ['jsonl', JSON_LINES, (text) => (text.match(/.+/g) ?? []).map((line) => JSON.parse(line))],
])('the chunks of %s', (_, format, rowsIn) => {
  it('make a readable file only all together', async () => {
    const chunks = await chunksFor(format, [[], [ROW, ROW], [], [ROW], []]);

    expect(chunks.join('')).toBe(fileOf(format, Array(3).fill(ROW.subject)));
    expect(rowsIn(chunks.join(''))).toHaveLength(3);
    expect(chunks).toHaveLength(3);
    for (const count of [1, 2]) expect(() => rowsIn(chunks.slice(0, count).join(''))).toThrow();
  });

  it('are only the head if there is no row', async () => {
    expect(await chunksFor(format, [[]])).toEqual([format.head]);
  });
});
