import { STATUS_CODES } from 'node:http';
import { groupBy } from '@aviso/batching';
import type { Operation, Response, SchemaObject } from './parts';

const text = (description?: string): SchemaObject => ({ type: 'string', description });

export const PROBLEM: SchemaObject = {
  type: 'object',
  description: 'An RFC 9457 problem document.',
  required: ['type', 'title', 'status', 'code', 'detail'],
  properties: {
    type: text(),
    title: text(),
    status: { type: 'integer' },
    code: text('Stable: branch on it.'),
    detail: text(),
    errors: {
      type: 'array',
      items: {
        type: 'object',
        required: ['field', 'message'],
        properties: { field: text(), message: text() },
      },
    },
  },
};

const PROBLEMS: Record<string, [status: number, meaning: string]> = {
  unreadable_request: [400, 'The request is malformed.'],
  invalid_json: [400, 'The body is not JSON.'],
  invalid_encoding: [400, 'The body is not UTF-8.'],
  not_redrivable: [409, "The record's source is gone or now skips it, or the record was not kept whole."],
  already_redriven: [409, 'The record has already become an event, which `detail` names.'],
  null_value: [400, 'The record has no value.'],
  tenant_required: [400, 'The admin did not say whom it acts for.'],
  unauthenticated: [401, 'The credential is missing, unknown, revoked or expired.'],
  forbidden: [403, 'The credential may not do this.'],
  wrong_environment: [403, 'The key may not publish to that environment.'],
  secret_not_revealable: [403, 'The profile shows a secret only once.'],
  not_found: [404, 'There is no such resource in this tenant and environment.'],
  idempotency_conflict: [409, 'The idempotency key was used for something else.'],
  id_taken: [409, 'The id belongs to another endpoint.'],
  key_taken: [409, 'The key is already in use.'],
  endpoint_disabled: [409, 'The endpoint is disabled.'],
  ambiguous_subject: [409, "Several of a partner's taxpayers have a document with this subject."],
  body_mismatch: [409, 'What is stored no longer gives the body whose hash the attempt recorded.'],
  endpoint_deleted: [409, 'The endpoint has been deleted.'],
  too_many_endpoints: [409, 'The tenant has as many endpoints as it may.'],
  too_many_recoveries: [409, 'The endpoint has as many recoveries running as it may.'],
  too_many_event_types: [409, 'The catalogue is full.'],
  legal_hold: [409, 'The tenant is under a legal hold.'],
  cursor_expired: [410, 'Events after the cursor have been purged.'],
  version_mismatch: [412, 'The endpoint has changed since the version in `If-Match`.'],
  too_large: [413, 'The request, the batch or `data` is past its limit.'],
  invalid_input: [422, 'A field is wrong or unknown.'],
  schema_violation: [422, "`data` breaks its type's binding schema."],
  unstorable: [422, 'PostgreSQL refused a value.'],
  rate_limited: [429, 'The credential has made too many requests.'],
  too_many_exports: [429, 'The tenant or the process has as many exports running as it may.'],
  unavailable: [503, 'The database cannot be reached.'],
  overloaded: [503, 'Too much work is waiting.'],
  archive_unavailable: [503, 'Some of this history is in the archive, which cannot be read.'],
  issuer_unavailable: [503, "The token issuer's keys cannot be read."],
  introspection_unavailable: [503, 'The provider cannot be asked whether the key is one of its own.'],
  too_many_unknown_keys: [503, 'So many unknown keys are being tried that this one was not checked.'],
};

/** The error codes that follow from an operation's parameters, and those that it declares with `@Refuses`. */
function codesOf({ parameters, requestBody, ...operation }: Operation): string[] {
  if (operation['x-permission'] === 'public') return ['unreadable_request', 'unavailable'];
  const has = (place: string): boolean => parameters.some((parameter) => parameter.in === place);
  const isKeyed = parameters.some(({ name }) => name.toLowerCase() === 'idempotency-key');
  return [
    ...[
      'unreadable_request',
      'unauthenticated',
      'forbidden',
      'rate_limited',
      'unavailable',
      'overloaded',
      'issuer_unavailable',
      'introspection_unavailable',
      'too_many_unknown_keys',
    ],
    ...(operation['x-acts-for-tenant'] ? ['tenant_required'] : []),
    ...(has('path') ? ['not_found'] : []),
    ...(has('query') ? ['invalid_input'] : []),
    ...(requestBody || isKeyed ? ['invalid_json', 'invalid_encoding', 'too_large', 'invalid_input'] : []),
    ...(isKeyed ? ['idempotency_conflict'] : []),
    ...(parameters.some(({ name }) => name === 'If-Match') ? ['version_mismatch'] : []),
    ...(operation['x-refuses'] ?? []),
  ];
}

/** An operation's error responses, by status. */
export function problemsOf(operation: Operation): Record<string, Response> {
  const problems = [...new Set(codesOf(operation))].map((code) => {
    if (!PROBLEMS[code]) throw new Error(`The error code ${code} is not described.`);
    const [status, detail] = PROBLEMS[code];
    return { type: 'about:blank', title: STATUS_CODES[status], status, code, detail };
  });
  return Object.fromEntries(
    [...groupBy(problems, ({ status }) => status)].map(([status, own]): [number, Response] => [
      status,
      {
        description: own.map(({ code, detail }) => `\`${code}\`: ${detail}`).join('\n\n'),
        content: {
          'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' }, example: own[0] },
        },
      },
    ]),
  );
}
