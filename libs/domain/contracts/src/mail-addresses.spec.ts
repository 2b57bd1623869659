import { contactsRule, tidyContacts } from './mail-addresses';

test.each([
  [[' Ana@ACME.Test\u00a0'], ['Ana@acme.test']],
  [['\u202aana@acme.test\u202c\n'], ['ana@acme.test']],
  [['mailto:ana+dte@acme.test'], ['ana+dte@acme.test']],
  [['Ana Pérez <ana@acme.test>; "Muñoz, Luis" <luis@acme.test>;'], ['ana@acme.test', 'luis@acme.test']],
  [["o'neil@acme.test, O'NEIL@acme.test"], ["o'neil@acme.test"]],
  [['ana@muñoz.test'.normalize('NFD')], ['ana@xn--muoz-hqa.test']],
  [[], []],
])('%j is kept as %j', (typed, kept) => {
  expect([contactsRule(typed), tidyContacts(typed)]).toEqual([undefined, kept]);
});

test.each([
  '',
  null,
  'ana',
  'ana@acme',
  'ana@acme..test',
  'ana@127.0.0.1',
  'josé@acme.test',
  'ana perez@acme.test',
  'ana@acme.test luis@acme.test',
  'luis@acme.test <ana@acme.test>',
  'ana@acme.test\r\nBcc: other@acme.test',
  'Ana\r\nBcc: other <ana@acme.test>',
  'ana@acme.test> NOTIFY=NEVER',
  `${'a'.repeat(65)}@acme.test`,
])('%j is refused by its place in the list', (typed) => {
  expect(contactsRule(['first@acme.test', typed])).toContain('number 2 is not one');
});

test('the limit counts addresses, however they are grouped', () => {
  const addresses = Array.from({ length: 21 }, (_, index) => `n${index}@acme.test`);

  expect(contactsRule(addresses.slice(1))).toBeUndefined();
  expect(contactsRule([addresses.join(';')])).toBe('must hold at most 20 addresses');
  expect(contactsRule('ana@acme.test')).toBe('must be a list of mail addresses');
});
