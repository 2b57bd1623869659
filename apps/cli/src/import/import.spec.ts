import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { noteClashes, rowsWithAbsentPartners } from './clashes';
import { partsOf } from './parts';
import { readImportFile } from './reading/read-file';

const folder = mkdtempSync(join(tmpdir(), 'aviso-test-'));
const file = join(folder, 'rows');
afterAll(() => rmSync(folder, { recursive: true }));
beforeAll(() => void jest.spyOn(console, 'error').mockImplementation());

function read(content: string | Buffer, options = {}) {
  writeFileSync(file, content);
  return readImportFile(file, { encoding: 'utf-8', timeZone: 'America/El_Salvador', ...options });
}
const fieldsOf = async (content, options?) => (await read(content, options)).map(({ fields }) => fields);
const faultsOf = (rows) => rows.flatMap(({ line, faults }) => faults.map(({ field }) => `${line} ${field}`));

const ENDPOINT = {
  tenant_id: '0614',
  environment: 'live',
  id: '17',
  url: 'https://erp.test/a',
  secret: 's;1',
  status: 'disabled',
  events: ['invoice.*', 'document.*'],
  ordered: true,
  description: 'Peña “€”',
  created_at: '2025-12-31T21:04:00.000Z',
};
const SPANISH =
  'Cliente;Entorno;ID;URL;Secreto;Estado;Eventos;Ordered ;Descripción;Fecha de creación\r\n' +
  '"=""0614""";Producción;17;https://erp.test/a;"s;1";Inactivo;invoice.*, document.*;VERDADERO;Peña “€”;31/12/2025 3:04 p. m.\r\n' +
  ';;;;;;;;;\r\n';
const WINDOWS_1252 = Buffer.from(SPANISH.replace('“€”', '\x93\x80\x94'), 'latin1');

it.each([
  ['JSON Lines', `${JSON.stringify({ ...ENDPOINT, id: 17 })}\n\n`],
  [
    "PostgreSQL's CSV",
    `${Object.keys(ENDPOINT)}\n0614,live,17,https://erp.test/a,s;1,f,"{invoice.*,document.*}",t,Peña “€”,2025-12-31 15:04:00-06\n`,
  ],
  ["a Spanish Excel's CSV UTF-8", `\uFEFF${SPANISH}`],
  ['a table under a title and sep=', `sep=;\r\nClientes, 2026\r\n\r\n${SPANISH}`],
  ["a Spanish Excel's CSV", WINDOWS_1252, { encoding: 'windows-1252' }],
  [
    "Excel's Unicode text",
    Buffer.from(`\uFEFF${SPANISH.replace(/(?<!"s);/g, '\t')}`, 'utf16le'),
    { encoding: 'utf-16' },
  ],
])('reads %s', async (_name, content, options = {}) => {
  expect(await read(content, options)).toMatchObject([{ kind: 'endpoint', fields: ENDPOINT, faults: [] }]);
});

it.each([
  [WINDOWS_1252, '--encoding windows-1252'],
  ['acme,live,hunter2\n', 'must start with the names of its columns'],
  ['id,url,secrett\n1,u,hunter2\n', 'does not know: "secrett"'],
  ['id,url,Secret,secreto\n1,u,hunter2,b\n', '"secreto" is there twice'],
  ['id,url,secret\n1,u,a\n2,u,"hunter2\n3,u,c\n', ':3: a double quote'],
  ['[{"secret": "hunter2"}]', 'one object on each line'],
  ['id,url\n', 'has no rows'],
])('refuses a file by its cause, and quotes no value: %#', async (content, cause) => {
  const { message } = await read(content).catch((error) => error);
  expect(message).toContain(cause);
  expect(message).not.toContain('hunter2');
});

it('names the line and column of every cell that it cannot read', async () => {
  const rows = await read(
    [
      'id;url;secret;rate_limit;filter;description',
      '1,23E+15;u;#¿NOMBRE?;1.000;{a};"two',
      'lines"',
      '',
      '2;u;s;;"{""n"": {""gt"": 12345678901234567891}}";',
      '3;u;hun;ter2;;;d',
      '4;u',
    ].join('\n'),
  );
  expect(faultsOf(rows)).toEqual([
    '2 id',
    '2 secret',
    '2 rate_limit',
    '2 filter',
    '5 filter',
    '6 row',
    '7 row',
  ]);
  expect(faultsOf(await read('{"id": "a"}\n{"secret": "hunter2\n'))).toEqual(['2 row']);
});

it('takes the order of day and month from the file or from an option, and never guesses it', async () => {
  const times = async (dates, options?) =>
    (await read(`id,url,created_at\n${dates.map((date) => `1,u,${date}`).join('\n')}`, options)).map(
      ({ fields, faults }) => fields.created_at ?? faults[0].message,
    );
  expect(await times(['01/02/2024', '13/02/2024'])).toEqual([
    '2024-02-01T06:00:00.000Z',
    '2024-02-13T06:00:00.000Z',
  ]);
  expect(await times(['01/02/2024', '02/13/2024'])).toEqual([
    '2024-01-02T06:00:00.000Z',
    '2024-02-13T06:00:00.000Z',
  ]);
  expect(await times(['01/02/2024'], { dateOrder: 'dmy', timeZone: 'UTC' })).toEqual([
    '2024-02-01T00:00:00.000Z',
  ]);
  expect(await times(['01/02/2024'])).toEqual([expect.stringContaining('--date-order')]);
  expect(await times(['30/02/2024', '01/02/24', '45323'])).toEqual(
    Array(3).fill(expect.stringContaining('must be a time')),
  );
});

it('tells the kinds of a mixed table apart, and refuses a value in the column of another kind', async () => {
  const rows = await read(
    'kind,tenant_id,id,name,key,url\ntenant,,a,A,,\nKey,a,,,k,\nendpoint,a,1,,k,u\nother,a,,,,',
    {
      environment: 'live',
    },
  );
  expect(rows.map(({ kind, fields }) => [kind, fields]).slice(0, 2)).toEqual([
    ['tenant', { tenant_id: 'a', name: 'A' }],
    ['key', { tenant_id: 'a', environment: 'live', id: null, name: null, key: 'k' }],
  ]);
  expect(faultsOf(rows)).toEqual(['4 key', '5 kind']);
  expect(rows[2].faults[0].message).not.toContain('--ignore');
  expect(faultsOf(await read('tenant_id,key,url\na,k,u'))).toEqual(['2 kind']);
});

it("tells what to do with a key's status, and leaves a column out of one file alone", async () => {
  const keys = 'Cliente;Clave;Estado\na;k;Inactivo';
  expect(await read(keys)).toMatchObject([
    {
      kind: 'key',
      faults: [{ message: expect.stringMatching(/Remove the rows.*--ignore ".*rows:Estado"/) }],
    },
  ]);
  expect(faultsOf(await read(keys, { ignore: [`${file}:Estado`] }))).toEqual([]);
  expect(await fieldsOf('id;url;Estado\n1;u;Inactivo', { ignore: ['keys.csv:Estado'] })).toMatchObject([
    { status: 'disabled' },
  ]);
});

it("knows the file's name for a tenant's id that is missing", async () => {
  expect(await read('Cliente;url\n;u')).toMatchObject([{ headings: { tenant_id: 'Cliente' } }]);
});

it('finds each partner that has no row, once', async () => {
  const rows = await read('id;socio\na;firm\nb;frim\nc;frim\nfirm;');
  expect(rowsWithAbsentPartners(rows).map(({ line }) => line)).toEqual([3]);
});

it('keeps the digits of a long id in JSON, and leaves out ignored columns', async () => {
  expect(await fieldsOf('{"id": 12345678901234567891, "Last seen": 1}', { ignore: ['last_seen'] })).toEqual([
    { tenant_id: '12345678901234567891' },
  ]);
});

it('finds the rows that clash with an earlier one, and chains of partners', async () => {
  const rows = await read(
    [
      { tenant_id: 'a', partner_id: 'b' },
      { tenant_id: 'b', partner_id: 'c' },
      { tenant_id: 'b' },
      { tenant_id: 'a', id: '1', key: 'k' },
      { tenant_id: 'b', key_sha256: createHash('sha256').update('k').digest('hex').toUpperCase() },
      { tenant_id: 'a', id: '1', url: 'u' },
      { tenant_id: 'b', id: '1', url: 'u' },
      { tenant_id: 'own', partner_id: 'own' },
    ]
      .map((row) => JSON.stringify(row))
      .join('\n'),
  );
  noteClashes(rows);
  expect(faultsOf(rows)).toEqual(['1 partner_id', '3 tenant_id', '5 key_sha256', '7 id']);
});

it("sends a tenant's rows in one request unless they are too many for one", () => {
  const rowsOf = (kind, length, tenantOf) =>
    Array.from({ length }, (_, at) => ({ kind, fields: { tenant_id: tenantOf(at) } }));
  const parts = partsOf([
    ...['key', 'endpoint', 'tenant'].flatMap((kind) => rowsOf(kind, 100, (at) => `t${at}`)),
    ...rowsOf('key', 1200, () => 'large'),
    ...rowsOf('endpoint', 1, () => 'large'),
  ]);
  expect(
    parts.map((part) => [part.length, new Set(part.map(({ fields }) => fields.tenant_id)).size]),
  ).toEqual([
    [150, 50],
    [150, 50],
    [1000, 1],
    [201, 1],
  ]);
  expect(parts[2][0].kind).toBe('endpoint');
});
