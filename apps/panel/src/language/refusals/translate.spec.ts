import '../../../test/browser-globals';
import Ajv from 'ajv';
import { customHeadersFault } from '@aviso/contracts';
import { filterFault, patternFault } from '@aviso/patterns';
import { retryScheduleFault, templateFault } from '@aviso/profiles';
import { readJson } from '@aviso/raw-json';
import { LIBRARIES } from './libraries';
import { PHRASEBOOK, SLOT } from './phrasebook';
import { SPECIFICS } from './specifics';
import { translate, translateDetail, translateFault } from './translate';

test('every phrase gives its own Spanish, and no other phrase hides it', () => {
  const sample = (kind: string, name: string) => (kind === '?' ? '' : name === 'time' ? '2026-01-02' : '7');
  for (const [english, spanish] of Object.entries({ ...PHRASEBOOK, ...LIBRARIES })) {
    const values = new Map([...english.matchAll(SLOT)].map(([, kind, name]) => [name, sample(kind, name)]));
    const expected = spanish.replace(SLOT, (_, __, name) => {
      const value = values.get(name) ?? `${name} is no slot of "${english}"`;
      return SPECIFICS[name]?.(value) ?? value;
    });
    // Of two slots in a row, the second takes both values, which gives the same text.
    expect(translate(english.replace(SLOT, (_, kind, name) => sample(kind, name)))).toBe(expected);
  }
});

test.each([
  [
    patternFault('facturación.*'),
    'debe constar de segmentos de letras sin tilde, dígitos, "_" y "-" separados por puntos, pero contiene "ó"; escribe "facturacion.*"',
  ],
  [
    patternFault('a b!'),
    'debe constar de segmentos de letras sin tilde, dígitos, "_" y "-" separados por puntos, pero contiene un espacio',
  ],
  [patternFault('invoice*'), 'solo puede llevar "*" como último segmento completo; escribe "invoice.*"'],
  [
    filterFault({ 'the total': { gt: '1,5' } }),
    'para "the total", indica en "gt" un decimal como "1000.00", sin espacios, comas ni moneda',
  ],
  [
    filterFault({ total: { gt: 0.1 + 0.2 } }),
    'para "total", en "gt", escribe el valor como texto, por ejemplo "1000.00", porque un número JSON no conserva todos sus dígitos',
  ],
  [
    templateFault({ 'mi total': '{{typo}}' }, null),
    'tiene {{typo}} en mi total, que no es un marcador; ¿quisiste decir {{type}}?',
  ],
  [templateFault('{{type', 'slack'), 'tiene un "{{" sin su "}}" de cierre'],
  [
    templateFault({ '{{<key> $& is required': 1 }, null),
    'tiene la clave "{{<key> $& is required", pero solo un valor puede llevar un marcador',
  ],
  [customHeadersFault({ Host: 'a' }), 'no se puede definir "Host", porque la controla Aviso'],
  [retryScheduleFault(['2s', '9']), 'cada espera necesita su unidad, como 2s, 1m o 6h; revisa la n.º 2'],
  [
    'has a field "token_url" that must lead to a public address, not to 10.0.0.1 (private)',
    'la URL del token debe llevar a una dirección pública, no a 10.0.0.1 (red privada)',
  ],
  [
    'must be an object with the fields username, password',
    'se requieren estos campos: «Usuario», «Contraseña»',
  ],
])('%s', (english, spanish) => {
  expect(translate(english as string)).toBe(spanish);
});

test.each([
  'must be something that nobody has translated',
  'The moon is in the wrong phase.',
  'has a field "key" that is new to the panel',
])('"%s" is not half translated', (english) => {
  expect(translate(english)).toBeUndefined();
});

test('a fault is put under its label, or under its own name if it has none', () => {
  expect(translateFault('rate_limit', 'must be a whole number from 1 to 9')).toBe(
    'Máximo por segundo: debe ser un número entero de 1 a 9.',
  );
  expect(translateFault('constructor', 'is not allowed')).toBe('constructor: no se permite.');
});

test("a rejected record's reason is split into its faults, though one holds a semicolon", () => {
  const reason = `invalid_input: type ${patternFault('a..b')}; data is required`;
  expect(translateDetail(reason)).toMatch(
    /^type: debe constar .* vacío; escribe "a.b"\. data: se requiere un valor\.$/,
  );
  expect(translateDetail(`${reason}; id is odd`)).toBeUndefined();
});

test.each(['', '{"a":', '{"a":1,}', '{"a" 1}', '{"a":x}', '{"a":"b', '{} {}', "{'a':1}", '[1 2]'])(
  "JSON.parse's words about %j are translated",
  (text) => {
    expect.assertions(1);
    try {
      readJson(Buffer.from(text));
    } catch (error) {
      expect(translateDetail((error as Error).message)).toMatch(/^El contenido no es JSON válido: /);
    }
  },
);

test("Ajv's words are translated", () => {
  const ajv = new Ajv({ allErrors: true, strict: false, formats: { never: () => false } });
  const cases: [object, unknown][] = [
    ...['string', 'number', 'integer', 'boolean', 'object', 'array'].map((type): [object, null] => [
      { type },
      null,
    ]),
    [{ minimum: 4, maximum: 2, exclusiveMinimum: 4, exclusiveMaximum: 2, multipleOf: 2 }, 3],
    [{ minLength: 3, maxLength: 1, pattern: '^a b$', format: 'never' }, 'xx'],
    [{ minItems: 3, maxItems: 1, uniqueItems: true }, [1, 1]],
    [
      { minProperties: 3, maxProperties: 1 },
      { a: 1, b: 2 },
    ],
    [{ anyOf: [{ type: 'string' }], oneOf: [{}, {}], not: {} }, 1],
  ];
  const messages = cases.flatMap(([schema, value]) => {
    ajv.validate(schema, value);
    return ajv.errors?.map(({ message }) => message as string) ?? [];
  });
  expect(messages).toHaveLength(24);
  expect(messages.filter((message) => !translate(message))).toEqual([]);
});
