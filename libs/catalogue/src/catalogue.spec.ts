import { compileSchema, shippedTypes, suggestPatterns } from './index';

const SHIPPED = ['dte', 'sudte', 'bilteo', 'operations'].flatMap(shippedTypes);

it.each(SHIPPED)('$type has a sample that fits its schema, and two descriptions', (entry) => {
  expect(compileSchema(entry.schema)(entry.sample, 'data')).toEqual([]);
  expect(entry.description_es).not.toEqual(entry.description);
});

it('names each fault by its path', () => {
  const check = compileSchema({
    type: 'object',
    required: ['id'],
    additionalProperties: false,
    properties: {
      lines: { items: { properties: { 'a/b': { enum: ['x', 1] }, total: { type: 'string' } } } },
    },
  });
  expect(check({ extra: 1, lines: [{}, { 'a/b': 'y', total: 1 }] }, 'data')).toEqual([
    { field: 'data.id', message: 'is required' },
    { field: 'data.extra', message: 'is not allowed' },
    { field: 'data.lines[1].a/b', message: 'must be one of "x",1' },
    { field: 'data.lines[1].total', message: 'must be string' },
  ]);
});

it('reads draft 7, annotations of other tools, and $async as any schema', () => {
  const schema = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    $async: true,
    'x-owner': 'billing',
    items: [{ type: 'string', format: 'nit' }],
  };
  expect(compileSchema(schema)([1], 'data')).toEqual([{ field: 'data[0]', message: 'must be string' }]);
});

it.each([{ type: 'text' }, { $ref: 'other.json' }, { pattern: '(' }])('refuses the schema %j', (schema) => {
  expect(() => compileSchema(schema)).toThrow();
});

it.each([
  ['*', undefined],
  ['Invoice.Issued', undefined],
  ['fiscal.report.*', undefined],
  ['invoice.isued', 'invoice.issued'],
  ['invoice.canceled', 'invoice.cancelled'],
  ['invoices.*', 'invoice.*'],
  ['invoice', 'invoice.*'],
  ['documentos.sellado', 'documento.sellado'],
])('for %s suggests %s', (pattern, suggestion) => {
  expect(
    suggestPatterns(
      [pattern],
      SHIPPED.map(({ type }) => type),
    )[0]?.suggestion,
  ).toBe(suggestion);
});
