import { type Asked, GivesPayloads } from '@aviso/access';
import type { AuditAction, Deed } from '@aviso/audit-log';

/** Marks a route that gives one payload, whose id is in the parameter `idField` of its path or message. */
export function GivesOne(action: AuditAction, idField: string): MethodDecorator {
  return GivesPayloads((_answer, asked: Asked) => ({
    action,
    target: asked[idField],
    details: { origin_tenant_id: asked.origin_tenant_id || undefined },
  }));
}

/** Marks a route that gives a page of payloads. The entry says how many, and the ids of the first and the last. */
export function GivesPage<Item>(action: AuditAction, idOf: (item: Item) => string): MethodDecorator {
  return GivesPayloads<{ data: Item[] }>(({ data }, { origin_tenant_id }): Deed | undefined => {
    const ids = data.map(idOf);
    const details = { origin_tenant_id: origin_tenant_id || undefined };
    if (ids.length === 0) return undefined;
    if (ids.length === 1) return { action, target: ids[0], details };
    return { action, details: { ...details, count: ids.length, first: ids[0], last: ids.at(-1) } };
  });
}
