import { type ReactNode, useEffect } from 'react';
import { Navigate, useLocation } from 'react-router';
import { say } from '../language/language';
import { Notice } from '../parts/states';

let wanted: string | undefined;

/** The page that the admin asked for by an address that names no tenant. */
export function wantedPage(): string | undefined {
  return wanted;
}

/** Sends the admin to choose a tenant, and remembers the page to open there. */
export function ChooseTenant(): ReactNode {
  const { pathname, search } = useLocation();
  useEffect(() => {
    wanted = pathname === '/' ? undefined : pathname + search;
  }, [pathname, search]);
  return <Navigate to="/tenants" replace />;
}

export function WantedPageNotice(): ReactNode {
  if (!wanted) return null;
  return (
    <div className="page above-page">
      <Notice tone="plain">
        {say('Choose the tenant and environment in which to open ', 'Elige en qué cliente y entorno abrir ')}
        <code>{wanted}</code>
      </Notice>
    </div>
  );
}
