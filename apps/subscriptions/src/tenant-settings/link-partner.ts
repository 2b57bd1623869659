import { OPERATIONS_TENANT, Refusal } from '@aviso/contracts';
import { lockTenants } from '@aviso/directory';
import { onlyRow, type Session, unprepared } from '@aviso/postgres';
import { lockAndBumpTenant } from '../revisions/revisions';

const READ_LINKS = unprepared<{
  current: string | null;
  partnersPartner: string | null;
  taxpayer: string | null;
}>(
  `SELECT (SELECT partner_id FROM subscriptions.tenants WHERE id = $1) AS current,
          (SELECT partner_id FROM subscriptions.tenants WHERE id = $2) AS "partnersPartner",
          (SELECT min(id) FROM subscriptions.tenants WHERE partner_id = $1) AS taxpayer`,
);

const ADD_TENANT = unprepared('INSERT INTO subscriptions.tenants (id) VALUES ($1) ON CONFLICT DO NOTHING');

const SET_PARTNER = unprepared(
  `INSERT INTO subscriptions.tenants (id, partner_id) VALUES ($1, $2)
   ON CONFLICT (id) DO UPDATE SET partner_id = excluded.partner_id`,
);

/**
 * Gives a tenant a partner, or with null takes it away, and tells which it had. Call it before taking any other lock on
 * the tenant.
 *
 * Of two links that would form a chain, one's partner is the other's taxpayer, so the locks on their ends make the second
 * see the first. The new revisions make every fan-out read the link before it stores the tenant's next event.
 */
export async function linkPartner(
  transaction: Session,
  id: string,
  partnerId: string | null,
): Promise<string | null> {
  await lockTenants(transaction, [id], partnerId === null ? [] : [partnerId]);
  const current = await demandLinkable(transaction, id, partnerId);
  if (current === partnerId) return current;
  if (partnerId !== null) await transaction.run(ADD_TENANT, [partnerId]);
  await transaction.run(SET_PARTNER, [id, partnerId]);
  await lockAndBumpTenant(transaction, id);
  return current;
}

/** Refuses a link that cannot be made as things stand, and tells which partner the tenant has. It only reads. */
export async function demandLinkable(
  session: Session,
  id: string,
  partnerId: string | null,
): Promise<string | null> {
  if (partnerId === id) throw invalidPartner('must be another tenant');
  if (partnerId !== null && [id, partnerId].includes(OPERATIONS_TENANT))
    throw invalidPartner('must not link the operations tenant, whose events tell of all the others');

  const { current, partnersPartner, taxpayer } = onlyRow(await session.run(READ_LINKS, [id, partnerId]));
  if (partnerId === null || partnerId === current) return current;
  if (partnersPartner !== null)
    throw invalidPartner(
      `must not be a tenant that has a partner itself, and this one has ${partnersPartner}`,
    );
  if (taxpayer !== null)
    throw invalidPartner(
      `must not be set on a tenant that is a partner itself, as this one is of ${taxpayer}`,
    );
  return current;
}

function invalidPartner(message: string): Refusal {
  return Refusal.invalid([{ field: 'partner_id', message }]);
}
