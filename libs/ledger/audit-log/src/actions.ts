/** Everything that the audit log records. Stored entries keep these names, so one is never renamed or removed. */
export const AUDIT_ACTIONS = [
  'endpoint.created',
  'endpoint.edited',
  'endpoint.enabled',
  'endpoint.disabled',
  'endpoint.deleted',
  'endpoint.secret_rolled',
  'endpoint.secret_revealed',
  'endpoint.tested',

  'delivery.resent',
  'recovery.started',
  'rejected_record.redriven',

  'key.created',
  'key.edited',
  'key.revealed',
  'key.revoked',
  'panel_link.created',
  'panel_link.revealed',
  'panel_link.revoked',
  'session.started',
  'session.refused',
  'session.ended',
  'session.revoked',

  'tenant.edited',
  'tenant.erased',
  'event_type.saved',
  'event_type.deleted',

  'delivery.read',
  'event.read',
  'feed.read',
  'subject.read',
  'receipts.read',
  'rejected_record.read',
  'deliveries.exported',

  'encryption_key.rotated',
  'log_key.rotated',
  'endpoints.rebuilt',
  'events.replayed',
] as const;

export type AuditAction = (typeof AUDIT_ACTIONS)[number];
