import { groupBy } from '@aviso/batching';
import { OPERATIONS_TENANT, type Realm } from '@aviso/contracts';
import { TENANTS_WITH_CONTACTS } from '@aviso/directory';
import { type Session, type Transaction, unprepared } from '@aviso/postgres';

/** The last two are the options whose certificate is about to expire. */
export type NewsKind =
  'failing' | 'recovered' | 'disabled' | 'given_up' | 'client_certificate' | 'trusted_ca';

/** Something that a tenant's contacts should hear about an endpoint. */
export interface News extends Realm {
  readonly endpointId: string;
  readonly kind: NewsKind;
}

const ADD_NEWS = unprepared(
  `INSERT INTO ledger.mail_news (tenant_id, environment, endpoint_id, kind, count)
   SELECT * FROM json_to_recordset($1) AS given ("tenantId" text, environment text, "endpointId" text, kind text, count integer)
   WHERE (SELECT is_on FROM ledger.mail_switch) AND (SELECT true FROM ${TENANTS_WITH_CONTACTS} WHERE id = "tenantId")`,
);

const FORGET_NEWS = unprepared('DELETE FROM ledger.mail_news WHERE tenant_id = $1');

/** It locks the mailboxes in the order in which news is sorted into them, so that the two cannot deadlock. */
const FORGET_MAILBOXES = unprepared(
  `DELETE FROM ledger.mailboxes WHERE id = ANY (ARRAY(
     SELECT id FROM ledger.mailboxes WHERE tenant_id = $1 ORDER BY environment, address FOR UPDATE
   ))`,
);

/** Puts news in the outbox of mail, in the transaction of its cause. It is kept only if mail is on and somebody would get it. */
export async function addMailNews(session: Session, news: readonly News[]): Promise<void> {
  const groups = groupBy(
    news.filter(({ tenantId }) => tenantId !== OPERATIONS_TENANT),
    ({ endpointId, kind }) => `${endpointId}/${kind}`,
  );
  if (groups.size === 0) return;
  const rows = [...groups.values()].map((group) => {
    const [{ tenantId, environment, endpointId, kind }] = group;
    return { tenantId, environment, endpointId, kind, count: group.length };
  });
  await session.run(ADD_NEWS, [JSON.stringify(rows)]);
}

/** Removes a tenant's unsent mail, and its contacts' addresses. */
export async function forgetMail(transaction: Transaction, tenantId: string): Promise<void> {
  await transaction.run(FORGET_NEWS, [tenantId]);
  await transaction.run(FORGET_MAILBOXES, [tenantId]);
}
