import { type ReactNode, useEffect } from 'react';
import { Navigate, useLocation } from 'react-router';
import { wantedPage } from '../address/place';
import { say } from '../language/language';
import { Notice } from '../parts/states';

/** Sends the admin to choose a tenant, and remembers the page to open there. */
export function ChooseTenant(): ReactNode {
  const { pathname, search } = useLocation();
  useEffect(() => {
    wantedPage.set(pathname === '/' ? undefined : pathname + search);
  }, [pathname, search]);
  return <Navigate to="/tenants" replace />;
}

export function WantedPageNotice(): ReactNode {
  const wanted = wantedPage.get();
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
