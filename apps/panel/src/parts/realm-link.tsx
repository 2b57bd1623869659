import type { ReactNode } from 'react';
import { useOpenTenant } from '../admin/open-tenant';
import type { Realm } from '../api/credential';

interface RealmLinkProps {
  readonly realm: Realm;
  readonly to?: string;
  readonly className?: string;
  readonly children: ReactNode;
}

/** A link to a page of another tenant or environment. */
export function RealmLink({ realm, to, className = 'link', children }: RealmLinkProps): ReactNode {
  const open = useOpenTenant();
  return (
    <button className={className} onClick={() => open(realm, to)}>
      {children}
    </button>
  );
}
