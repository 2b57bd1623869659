import type { ReactNode } from 'react';
import { path, type Schemas, withParams } from '../api/client';
import { useRead } from '../api/queries';
import { say } from '../language/language';
import { useSession } from '../session/session';
import { RealmLink } from '../parts/realm-link';
import { Notice } from '../parts/states';

/**
 * A taxpayer's pages show only its own endpoints, so a document can read as delivered, or as sent to nobody, while its
 * copy fails at the partner. Staff are told so, and led there. A taxpayer itself may see nothing of its partner.
 */
export function PartnerNotice({ subject }: { subject?: string | null }): ReactNode {
  const { realm, partnerId } = useSession();
  const partner = useRead<Schemas['TenantView']>(
    partnerId !== null && path`/v1/tenants/${partnerId}`,
    () => false,
  );
  if (!realm || !partnerId) return null;
  const name = partner.data?.name || partnerId;
  return (
    <Notice tone="warn">
      <p>
        {say(
          `This tenant has a partner, ${name}. This page does not show whether its events arrived there.`,
          `Este cliente tiene un socio, ${name}. Esta página no muestra si los eventos llegaron al socio.`,
        )}{' '}
        <RealmLink
          realm={{ ...realm, tenantId: partnerId }}
          to={withParams('/deliveries', { search: subject, origin_tenant_id: realm.tenantId })}
        >
          {say("See the partner's deliveries", 'Ver las entregas del socio')}
        </RealmLink>
      </p>
    </Notice>
  );
}
