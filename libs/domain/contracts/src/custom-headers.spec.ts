import { customHeadersFault } from './custom-headers';

it('accepts ordinary headers', () => {
  expect(customHeadersFault({ Authorization: 'Basic ZXJwOnBAc3M=', 'x-api_key': '' })).toBeUndefined();
});

it.each([
  'Host',
  'content-length',
  'Transfer-Encoding',
  'Connection',
  'Expect',
  'Upgrade',
  'AVISO-SEQUENCE',
  'Aviso-Origin-Tenant',
])('keeps %s for Aviso', (name) =>
  expect(customHeadersFault({ [name]: 'x' })).toContain(`must not set "${name}"`),
);

it.each([
  ['a list', ['X-Key: hunter2'], 'must be an object'],
  ['a pasted line as a name', { 'X-Key: hunter2': '' }, 'no spaces, colons'],
  ['a line break', { 'X-Key': 'hunter2\r\nHost: x' }, 'printable ASCII'],
  ['a number', { 'X-Key': 7 }, 'a string'],
  ['one name twice', { 'X-Key': 'hunter2', 'x-key': 'b' }, 'twice'],
  ['too many', Object.fromEntries(Array.from({ length: 21 }, (_, n) => [`X-${n}`, ''])), 'at most 20'],
  ['too many bytes', { 'X-Key': 'hunter2'.repeat(1200) }, '8 KiB'],
])('refuses %s without repeating the credential', (_name, headers, advice) => {
  expect(customHeadersFault(headers)).toContain(advice);
  expect(customHeadersFault(headers)).not.toContain('hunter2');
});

it.each(['application/json; charset=utf-8', 'Application/JSON;charset="UTF-8"'])(
  'lets Content-Type be %s',
  (value) => expect(customHeadersFault({ 'content-type': value })).toBeUndefined(),
);

it.each(['text/plain; charset=utf-8', 'application/json; charset=iso-8859-1'])(
  'refuses the Content-Type %s, which the body is not',
  (value) =>
    expect(customHeadersFault({ 'Content-Type': value })).toContain('application/json; charset=utf-8'),
);
