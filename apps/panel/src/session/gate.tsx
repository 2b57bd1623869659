import { type ReactNode, useEffect, useLayoutEffect, useSyncExternalStore } from 'react';
import { BrowserRouter } from 'react-router';
import { path, type Schemas } from '../api/client';
import { credential, refuse, shareLink } from '../api/credential';
import { useRead } from '../api/queries';
import { Loading } from '../parts/states';
import { addressOf, isSameRealm, type Realm } from '../address/address';
import { isFramed } from '../storage';
import { LinkEnded } from './link-ended';
import { followLinkWishes } from './link-wishes';
import { Unavailable, WrongRealm } from './obstacles';
import { currentPage, place, settleAt } from '../address/place';
import { SessionContext, type Visitor } from './session';
import { SignIn } from './sign-in';

type Caller = Schemas['CallerView'];

/** Shows its children to whoever may see the address's realm, and the sign-in page to anyone else, at the same address. */
export function SessionGate({ children }: { children: ReactNode }): ReactNode {
  const { token } = useSyncExternalStore(credential.subscribe, credential.get);
  if (!token) return isFramed ? <LinkEnded /> : <SignIn />;
  return (
    <Identified key={token} token={token}>
      {children}
    </Identified>
  );
}

function realmOf(caller: Caller | undefined): Realm | undefined {
  if (!caller?.tenant_id || !caller.environment) return undefined;
  return { tenantId: caller.tenant_id, environment: caller.environment };
}

function Identified({ token, children }: { token: string; children: ReactNode }): ReactNode {
  const realm = useSyncExternalStore(place.subscribe, place.get);
  const { data: caller, error, refetch } = useRead<Caller>('/v1/me', () => false);
  const isStaff = Boolean(caller?.role);
  const visited = useRead<Schemas['TenantView']>(
    isStaff && realm !== undefined && path`/v1/tenants/${realm.tenantId}`,
    () => false,
  );
  const own = realmOf(caller);
  const isForbidden = error?.status === 403;

  useEffect(() => {
    if (isForbidden) refuse(token, 'forbidden');
  }, [isForbidden]);
  // This runs before the page is painted, so that it never shows in the wrong language.
  useLayoutEffect(() => {
    if (caller) followLinkWishes(caller);
  }, [caller]);
  // An address that names no realm means the credential's own.
  useEffect(() => {
    if (!own) return;
    shareLink(own);
    if (!realm) settleAt(own, currentPage());
  }, [addressOf(own), realm]);

  if (!caller) return error && !isForbidden ? <Unavailable error={error} retry={refetch} /> : <Loading />;
  if (own && !realm) return <Loading />;
  // The API answers a tenant's key for its own realm, whatever the address says.
  if (own && realm && !isSameRealm(own, realm))
    return <WrongRealm asked={realm} own={own} ownName={caller.tenant_name} />;

  const session: Visitor = {
    id: caller.id,
    name: caller.name,
    role: caller.role,
    realm,
    tenantName: isStaff ? (visited.data?.name ?? null) : caller.tenant_name,
    partnerId: visited.data?.partner_id ?? null,
    may: (permission) => caller.permissions.includes(permission),
  };
  return (
    <SessionContext value={session}>
      <BrowserRouter basename={addressOf(realm)}>{children}</BrowserRouter>
    </SessionContext>
  );
}
