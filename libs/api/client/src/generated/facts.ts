// `npm run generate` writes this file from openapi.json. Do not edit it.

/** The operations that take an `Idempotency-Key` header. */
export const KEYED_OPERATIONS: ReadonlySet<string> = new Set([
  'POST /v1/events',
  'POST /v1/events/batch',
  'POST /v1/endpoints',
  'PATCH /v1/endpoints/{id}',
  'DELETE /v1/endpoints/{id}',
  'POST /v1/endpoints/{id}/roll-secret',
  'POST /v1/endpoints/{id}/test',
  'POST /v1/keys',
  'POST /v1/panel-links',
  'POST /api/v1/dte/webhooks',
  'POST /v1/webhook-endpoints',
  'POST /v1/webhook-endpoints/{id}/test',
  'POST /api/v1/webhook-endpoints',
  'PATCH /api/v1/webhook-endpoints/{id}',
  'POST /api/v1/webhook-endpoints/{id}/actions/roll-secret',
  'POST /v1/deliveries/{id}/resend',
  'POST /v1/recoveries',
]);

export type DescribedProblemCode =
  | 'already_redriven'
  | 'ambiguous_subject'
  | 'archive_unavailable'
  | 'body_mismatch'
  | 'cursor_expired'
  | 'endpoint_deleted'
  | 'endpoint_disabled'
  | 'forbidden'
  | 'id_taken'
  | 'idempotency_conflict'
  | 'introspection_unavailable'
  | 'invalid_encoding'
  | 'invalid_input'
  | 'invalid_json'
  | 'issuer_unavailable'
  | 'key_taken'
  | 'legal_hold'
  | 'not_found'
  | 'not_redrivable'
  | 'null_value'
  | 'overloaded'
  | 'rate_limited'
  | 'schema_violation'
  | 'secret_not_revealable'
  | 'tenant_required'
  | 'too_large'
  | 'too_many_endpoints'
  | 'too_many_event_types'
  | 'too_many_exports'
  | 'too_many_recoveries'
  | 'too_many_unknown_keys'
  | 'unauthenticated'
  | 'unavailable'
  | 'unreadable_request'
  | 'unstorable'
  | 'version_mismatch'
  | 'wrong_environment';
