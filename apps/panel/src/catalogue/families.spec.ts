import '../../test/browser-globals';
import type { EventType } from '../api/client';
import { language } from '../language/language';
import { describe as descriptionOf, groupsOf, searchTypes } from './families';

const entry = (type: string, description: string | null = null, description_es: string | null = null) =>
  ({ type, description, description_es }) as EventType;
const namesOf = (types: EventType[]) => types.map(({ type }) => type);

test('a type with no dot stands under no wildcard, even beside a family of its name', () => {
  const groups = groupsOf(['ping', 'ping.sent', 'invoice.issued', 'ping.a.b'].map((type) => entry(type)));
  expect(groups.map(({ wildcard, members }) => [wildcard, namesOf(members)])).toEqual([
    ['ping.*', ['ping.sent', 'ping.a.b']],
    ['invoice.*', ['invoice.issued']],
    [null, ['ping']],
  ]);
});

test.each([
  ['es', 'Sealed', '', 'Sealed'],
  ['es', 'Sealed', ' ', 'Sealed'],
  ['es', 'Sealed', 'Sellado', 'Sellado'],
  ['en', '', 'Sellado', 'Sellado'],
  ['en', null, null, ''],
] as const)('in %s, the descriptions %j and %j read %j', (chosen, en, es, shown) => {
  language.set(chosen);
  expect(descriptionOf(entry('a.b', en, es))).toBe(shown);
});

test.each([
  ['ANULACION', ['invoice.voided']],
  ['emitió', ['invoice.issued']],
  ['  factura   voided ', ['invoice.voided']],
  ['invoice.*', ['invoice.issued', 'invoice.voided']],
  ['', ['invoice.issued', 'invoice.voided', 'ping']],
  ['null', []],
])('a search for %j finds %j', (search, found) => {
  const types = [
    entry('invoice.issued', 'Issued', 'Se emitio la factura'),
    entry('invoice.voided', 'Voided', 'Anulación de una factura'),
    entry('ping'),
  ];
  expect(namesOf(searchTypes(types, search))).toEqual(found);
});
