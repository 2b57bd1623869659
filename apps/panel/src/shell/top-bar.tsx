import { FlaskConical, LogOut, Radio } from 'lucide-react';
import type { ReactNode } from 'react';
import { signOutEverywhere } from '../api/credential';
import { say } from '../language/language';
import { Preferences } from '../parts/preferences';
import { RealmLink } from '../parts/realm-link';
import { addressOf } from '../address/address';
import { environmentName } from '../session/doorway';
import { settleAt } from '../address/place';
import { useSession } from '../session/session';

/** Whoever signs in next at this tab may be another tenant, so the address is left too. */
function signOut(): void {
  signOutEverywhere();
  settleAt(undefined, '/');
}

/** Keeps the tenant and environment in sight on every page, so that nobody mistakes live for test. */
export function TopBar(): ReactNode {
  const { isAdmin, realm, tenantName } = useSession();
  const isLive = realm?.environment === 'live';
  const signOutLabel = say('Sign out', 'Cerrar sesión');
  return (
    <div className={`top-bar ${realm?.environment ?? ''}`}>
      <div className="whose">
        {realm && (
          <strong className="environment">
            {isLive ? <Radio /> : <FlaskConical />}
            {environmentName(realm)}
          </strong>
        )}
        <span className="tenant" title={realm?.tenantId}>
          {realm ? tenantName || realm.tenantId : say('Administration', 'Administración')}
        </span>
      </div>
      {realm && isAdmin && (
        <div className="visit">
          <RealmLink realm={{ ...realm, environment: isLive ? 'test' : 'live' }}>
            {isLive ? say('See test', 'Ver pruebas') : say('See live', 'Ver producción')}
          </RealmLink>
          <a href={addressOf(undefined, '/tenants')}>{say('Leave tenant', 'Dejar cliente')}</a>
        </div>
      )}
      <Preferences>
        <button className="quiet" aria-label={signOutLabel} title={signOutLabel} onClick={signOut}>
          <LogOut />
        </button>
      </Preferences>
    </div>
  );
}
