import { type Asked, GivesPayloads } from '@aviso/access';
import type { AuditAction, Deed } from '@aviso/audit-log';

/** Marks a route that gives one payload, whose id is in the parameter `idField` of its path or message. */
export function GivesOne(action: AuditAction, idField: string): MethodDecorator {
  return GivesPayloads((_answer, asked: Asked) => ({ action, target: asked[idField] }));
}

/** What the audit log says of a page of payloads: how many it held, and the ids of the first and the last. */
export function pageRead(action: AuditAction, ids: readonly string[]): Deed | undefined {
  if (ids.length <= 1) return ids.length === 0 ? undefined : { action, target: ids[0] };
  return { action, details: { count: ids.length, first: ids[0], last: ids.at(-1) } };
}
