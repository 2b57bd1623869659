import '../../../test/browser-globals';
import { readHeaderFields } from './header-values';

function read(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries({ 'headers.saved.X-Key': '********', ...fields }))
    form.set(name, String(value));
  return readHeaderFields(form, 'headers');
}

test('a saved header is kept, unless it is typed again in either place', () => {
  expect(read({ 'headers.new.X-Key': ' ', headers: 'X-New: a*b' })).toEqual({
    'X-Key': '********',
    'X-New': 'a*b',
  });
  expect(read({ 'headers.new.X-Key': ' new ' })).toEqual({ 'X-Key': 'new' });
  expect(read({ headers: 'x-key: new' })).toEqual({ 'X-Key': 'new' });
});

test.each([
  { 'headers.new.X-Key': 'Bearer ********' },
  { 'headers.new.X-Key': '***' },
  { headers: 'X-Key: ********1' },
])('stars are refused in %j', (fields) => expect(() => read(fields)).toThrow('X-Key'));
