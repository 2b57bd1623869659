import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import type { Answer } from '@aviso/harness';

export const DOCUMENT = JSON.parse(readFileSync('openapi.json', 'utf8'));

export const OPERATIONS = Object.entries(DOCUMENT.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    ...operation,
    method: method.toUpperCase(),
    path,
  })),
);

/** Clients must allow for new fields, but a test should fail on one that is not described. */
const closed = JSON.parse(JSON.stringify(DOCUMENT.components), (_key, value) =>
  value?.type === 'object' && value.properties ? { ...value, additionalProperties: false } : value,
);
const ajv = addFormats(new Ajv({ strict: false }));

export function faultsOf(schema: object, value: unknown) {
  const validate = ajv.compile({ ...schema, components: closed });
  return validate(value) ? [] : validate.errors;
}

export function expectDescribed({ responses }, { status, headers, body, text }: Answer): void {
  expect(Object.keys(responses)).toContain(String(status));
  const { content, description } = responses[status];
  if (!content) return expect(text).toBe('');
  expect(faultsOf(content[headers['content-type'].split(';')[0]].schema, body ?? text)).toEqual([]);
  if (status >= 400) expect(description).toContain(`\`${body.code}\``);
}
