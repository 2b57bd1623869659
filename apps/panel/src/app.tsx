import { type ReactNode, useSyncExternalStore } from 'react';
import { Link, Navigate, Outlet, Route, Routes, useSearchParams } from 'react-router';
import { FailingPage } from './admin/failing-page';
import { RejectedPage } from './admin/rejected-page';
import { SourcesPage } from './admin/sources-page';
import { StaffKeysPage } from './admin/staff-keys/staff-keys-page';
import { TenantsPage } from './admin/tenants-page';
import { withParams } from './api/client';
import { AuditPage } from './audit/audit-page';
import { CataloguePage } from './catalogue/catalogue-page';
import { DeliveriesPage } from './deliveries/deliveries-page';
import { DeliveryPage } from './deliveries/delivery-page';
import { DocumentsPage } from './documents/documents-page';
import { EndpointPage } from './endpoints/endpoint-page';
import { EditEndpointPage, NewEndpointPage } from './endpoints/endpoint-editing';
import { EndpointsPage } from './endpoints/endpoints-page';
import { ReportPage } from './evidence/report-page';
import { language, say } from './language/language';
import { OverviewPage } from './overview/overview-page';
import { Page } from './parts/page';
import { SearchPage } from './search/search-page';
import { SessionGate } from './session/gate';
import { useSession } from './session/session';
import { ChooseTenant, WantedPageNotice } from './session/wanted-page';
import { Shell } from './shell/shell';

export function App(): ReactNode {
  // Rendering the root again renders every text again, and keeps what has been typed.
  useSyncExternalStore(language.subscribe, language.get);
  return (
    <SessionGate>
      <Pages />
    </SessionGate>
  );
}

function Pages(): ReactNode {
  const { realm, may } = useSession();
  const elsewhere = realm ? <NotFound /> : <ChooseTenant />;
  return (
    <Routes>
      <Route element={<Shell />}>
        {realm && (
          <>
            <Route
              index
              element={may('webhooks:read') ? <OverviewPage /> : <Navigate to="/documents" replace />}
            />
            <Route path="endpoints" element={<EndpointsPage />} />
            <Route path="new-endpoint" element={<NewEndpointPage />} />
            <Route path="endpoints/:id" element={<EndpointPage />} />
            <Route path="endpoints/:id/edit" element={<EditEndpointPage />} />
            <Route path="deliveries" element={<DeliveriesPage />} />
            <Route path="deliveries/:id" element={<DeliveryPage />} />
            <Route element={may('events:read') || !may('webhooks:read') ? <Outlet /> : <ToDeliveries />}>
              <Route path="documents" element={<DocumentsPage />} />
              <Route path="documents/report" element={<ReportPage />} />
            </Route>
          </>
        )}
        <Route path="audit" element={may('audit:read') ? <AuditPage /> : <NotAllowed />} />
        <Route path="catalogue" element={<CataloguePage />} />
        {may('staff') && !realm && (
          <>
            <Route
              path="tenants"
              element={
                <>
                  <WantedPageNotice />
                  <TenantsPage />
                </>
              }
            />
            <Route path="search" element={<SearchPage />} />
            <Route path="failing" element={<FailingPage />} />
            <Route path="sources" element={<SourcesPage />} />
            <Route path="rejected" element={may('staff:operate') ? <RejectedPage /> : <NotAllowed />} />
            <Route path="staff-keys" element={may('admin') ? <StaffKeysPage /> : <NotAllowed />} />
          </>
        )}
        {!realm && <Route index element={elsewhere} />}
        <Route path="*" element={elsewhere} />
      </Route>
    </Routes>
  );
}

/** A document's page shows payloads. Whoever may not read them is shown the document's deliveries instead. */
function ToDeliveries(): ReactNode {
  const [params] = useSearchParams();
  const query = { search: params.get('subject'), origin_tenant_id: params.get('origin_tenant_id') };
  return <Navigate to={withParams('/deliveries', query)} replace />;
}

/** No menu leads here, but a colleague with another role may have passed the address on. */
function NotAllowed(): ReactNode {
  return (
    <Page title={say('You may not open this page', 'No tienes acceso a esta página')}>
      <p>{say('Your role, key or link does not allow it.', 'Tu rol, tu clave o tu enlace no lo permite.')}</p>
    </Page>
  );
}

function NotFound(): ReactNode {
  return (
    <Page title={say('There is no such page', 'Esta página no existe')}>
      <Link to="/">{say('Go to the overview', 'Ir al resumen')}</Link>
    </Page>
  );
}
