import type { ReactNode } from 'react';
import { addressOf, type Realm } from '../address/address';
import { wantedPage } from '../address/place';

interface RealmLinkProps {
  readonly realm: Realm;
  readonly to?: string;
  readonly className?: string;
  readonly children: ReactNode;
}

/** A link to a page of another tenant or environment. It is a plain one, so that the panel loads afresh there. */
export function RealmLink({ realm, to = wantedPage.get(), className, children }: RealmLinkProps): ReactNode {
  return (
    <a className={className} href={addressOf(realm, to)}>
      {children}
    </a>
  );
}
