import {
  BookOpen,
  Building2,
  ChartColumn,
  FileText,
  FileX,
  Import,
  KeyRound,
  type LucideIcon,
  ScrollText,
  Send,
  TriangleAlert,
  Webhook,
} from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { NavLink, Outlet, useLocation } from 'react-router';
import { say } from '../language/language';
import { useSession } from '../session/session';
import { Brand } from '../parts/brand';
import { addressOf } from '../address/address';
import { SearchBox } from '../search/search-box';
import { keepForReload } from '../storage';
import { OldData } from './old-data';
import { TopBar } from './top-bar';

type Place = [to: string, icon: LucideIcon, label: string, isOpen: unknown];

export function Shell(): ReactNode {
  const { realm, may } = useSession();
  const main = useRef<HTMLElement>(null);
  const { pathname, key } = useLocation();
  // A new page starts at its top, for the keyboard too. The first one is left as the browser opened it.
  useEffect(() => {
    if (key !== 'default') main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [pathname]);
  useEffect(keepForReload, [key]);

  const reads = realm && may('webhooks:read');
  const places: Place[] = [
    ['/', ChartColumn, say('Overview', 'Resumen'), reads],
    ['/endpoints', Webhook, 'Endpoints', reads],
    ['/deliveries', Send, say('Deliveries', 'Entregas'), reads],
    ['/documents', FileText, say('Documents', 'Documentos'), realm && may('events:read')],
    ['/catalogue', BookOpen, say('Event types', 'Tipos de evento'), true],
    ['/audit', ScrollText, say('Audit log', 'Registro de auditoría'), realm && may('audit:read')],
  ];
  const adminPlaces: Place[] = [
    ['/tenants', Building2, say('Tenants', 'Clientes'), may('staff')],
    ['/failing', TriangleAlert, say('Failing endpoints', 'Endpoints con fallos'), may('staff')],
    ['/sources', Import, say('Sources', 'Fuentes'), may('staff')],
    ['/rejected', FileX, say('Rejected records', 'Registros rechazados'), may('staff:operate')],
    ['/staff-keys', KeyRound, say('Staff keys', 'Claves del personal'), may('admin')],
    ['/audit', ScrollText, say('Whole audit log', 'Auditoría general'), may('admin')],
  ];

  return (
    <div className="shell">
      <div className="sidebar">
        <nav aria-label={say('Pages', 'Páginas')}>
          <a className="skip" href="#main">
            {say('Skip to the content', 'Saltar al contenido')}
          </a>
          <Brand />
          {may('staff') && <SearchBox />}
          <div className="places">
            {places.map((place) => (
              <PlaceLink key={place[0]} place={place} />
            ))}
            {adminPlaces.map((place) => (
              <PlaceLink key={place[0]} place={place} leavesRealm={realm !== undefined} />
            ))}
          </div>
        </nav>
      </div>
      <header>
        <TopBar />
        <OldData />
      </header>
      <main id="main" ref={main} tabIndex={-1}>
        <Outlet />
      </main>
    </div>
  );
}

/** The admin's pages are about every tenant, so they are never shown under the address or the name of one. */
function PlaceLink({
  place: [to, Icon, label, isOpen],
  leavesRealm,
}: {
  place: Place;
  leavesRealm?: boolean;
}): ReactNode {
  if (!isOpen) return null;
  const props = {
    className: to === '/tenants' ? 'apart' : '',
    children: (
      <>
        <Icon />
        {label}
      </>
    ),
  };
  return leavesRealm ? (
    <a href={addressOf(undefined, to)} {...props} />
  ) : (
    <NavLink to={to} end={to === '/'} {...props} />
  );
}
