import { FlaskConical, LogOut, Radio } from 'lucide-react';
import type { ReactNode } from 'react';
import { signOutEverywhere } from '../api/credential';
import { say } from '../language/language';
import { Preferences } from '../parts/preferences';
import { RealmLink } from '../parts/realm-link';
import { addressOf } from '../address/address';
import { environmentName } from '../session/doorway';
import { settleAt } from '../address/place';
import { returnUrl } from '../session/link-wishes';
import { ReturnLink } from '../session/return-link';
import { roleName } from '../session/roles';
import { useSession } from '../session/session';
import { isFramed } from '../storage';

/** Whoever signs in next at this tab may be another tenant, so the address is left too. */
function signOut(): void {
  signOutEverywhere();
  settleAt(undefined, '/');
  const url = returnUrl.get();
  returnUrl.set(null);
  if (url) location.assign(url);
}

/** Keeps the tenant and environment in sight on every page, so that nobody mistakes live for test. */
export function TopBar(): ReactNode {
  const { id, may, realm, tenantName } = useSession();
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
          {realm
            ? tenantName || realm.tenantId
            : id === 'admin'
              ? say('Administration', 'Administración')
              : say('All tenants', 'Todos los clientes')}
        </span>
      </div>
      {realm && may('staff') && (
        <div className="visit">
          <RealmLink realm={{ ...realm, environment: isLive ? 'test' : 'live' }}>
            {isLive ? say('See test', 'Ver pruebas') : say('See live', 'Ver producción')}
          </RealmLink>
          <a href={addressOf(undefined, '/tenants')}>{say('Leave tenant', 'Dejar cliente')}</a>
        </div>
      )}
      <ReturnLink className="way-home" />
      <SignedIn />
      <Preferences>
        {/* In a frame, the session is the surrounding site's to end. */}
        {!isFramed && (
          <button className="quiet" aria-label={signOutLabel} title={signOutLabel} onClick={signOut}>
            <LogOut />
          </button>
        )}
      </Preferences>
    </div>
  );
}

/** Says under whose name changes are recorded, and with which role. The admin key has no name. */
function SignedIn(): ReactNode {
  const { id, name, role } = useSession();
  if (id === 'admin' || !(name ?? role)) return null;
  return (
    <div className="signed-in">
      <span className="name">{name}</span>
      {role && <span className="badge plain">{roleName(role)}</span>}
    </div>
  );
}
