import { type Asked, GivesPayloads } from '@aviso/access';
import { type AuditAction, type AuditDetails, type Deed } from '@aviso/audit-log';
import { tenantIdRule } from '@aviso/contracts';

/** Marks a route that gives one payload, whose id is in the parameter `idField` of its path or message. */
export function GivesOne(action: AuditAction, idField: string): MethodDecorator {
  return GivesPayloads((_answer, asked: Asked) => ({
    action,
    target: asked[idField],
    details: originIn(asked),
  }));
}

/** Marks a route that gives a page of payloads. The entry says how many, and the ids of the first and the last. */
export function GivesPage<Item>(action: AuditAction, idOf: (item: Item) => string): MethodDecorator {
  return GivesPayloads<{ data: Item[] }>(({ data }, asked): Deed | undefined => {
    const ids = data.map(idOf);
    const details = originIn(asked);
    if (ids.length === 0) return undefined;
    if (ids.length === 1) return { action, target: ids[0], details };
    return { action, details: { ...details, count: ids.length, first: ids[0], last: ids.at(-1) } };
  });
}

/** A route that takes no query does not check one, so the parameter may hold any text, which must not reach the log. */
function originIn({ origin_tenant_id }: Asked): AuditDetails {
  return tenantIdRule(origin_tenant_id) ? {} : { origin_tenant_id };
}
