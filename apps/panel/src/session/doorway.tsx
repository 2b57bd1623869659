import type { ReactNode } from 'react';
import { say } from '../language/language';
import { Brand } from '../parts/brand';
import { useTitle } from '../parts/page';
import { Preferences } from '../parts/preferences';
import type { Realm } from '../address/address';

export function environmentName({ environment }: Pick<Realm, 'environment'>): string {
  return environment === 'live' ? say('Live', 'Producción') : say('Test', 'Pruebas');
}

export function realmName(realm: Realm, tenantName?: string | null): string {
  return `${tenantName || realm.tenantId} (${environmentName(realm)})`;
}

/** The frame of the pages that come before a session. */
export function Doorway({ title, children }: { title: string; children: ReactNode }): ReactNode {
  useTitle(title);
  return (
    <main className="sign-in">
      <div className="card stack">
        <Brand />
        <h1>{title}</h1>
        {children}
      </div>
      <Preferences />
    </main>
  );
}
