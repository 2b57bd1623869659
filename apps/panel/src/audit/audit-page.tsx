import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'react-router';
import { path, withParams } from '../api/client';
import { useList } from '../api/queries';
import { say } from '../language/language';
import { ChoiceFilter, MomentFilter, TextFilter } from '../parts/filters';
import { Page } from '../parts/page';
import { toInstant } from '../parts/period';
import { RealmLink } from '../parts/realm-link';
import { type Column, ListTable } from '../parts/table';
import { When } from '../parts/values';
import { useSession } from '../session/session';
import { actorName, actorStanding, allActions, type AuditEntry, detailLines, realmActions } from './wording';

/** The realm's part of the audit log or, where the address names no realm, all of it. */
export function AuditPage(): ReactNode {
  const { realm } = useSession();
  const [params, setParams] = useSearchParams();
  const list = useList<AuditEntry>('/v1/audit', {
    ...Object.fromEntries(['actor', 'action', 'tenant_id', 'target'].map((name) => [name, params.get(name)])),
    since: toInstant(params.get('since')),
    until: toInstant(params.get('until')),
    limit: 50,
  });
  const empty =
    params.size > 0 ? (
      <>
        <p>{say('No entry matches.', 'Ninguna entrada coincide.')}</p>
        <button onClick={() => setParams({})}>{say('Clear the filters', 'Quitar los filtros')}</button>
      </>
    ) : (
      <p>{say('Nothing has been recorded yet.', 'Aún no se ha registrado nada.')}</p>
    );

  return (
    <Page
      title={realm ? say('Audit log', 'Registro de auditoría') : say('Whole audit log', 'Auditoría general')}
      lead={say(
        'Who changed or resent something, who saw a secret, and whose data the staff read.',
        'Quién cambió o reenvió algo, quién vio un secreto y qué datos leyó el personal.',
      )}
    >
      <div className="filters">
        <TextFilter name="actor" label={say('Who (whole name or id)', 'Quién (nombre completo o id)')} />
        <ChoiceFilter
          name="action"
          label={say('Action', 'Acción')}
          options={Object.entries(realm ? realmActions() : allActions())}
        />
        {!realm && <TextFilter name="tenant_id" label={say("Tenant's id", 'Id del cliente')} />}
        <TextFilter name="target" label={say('Id of what it was done to', 'Id del objeto')} />
        <MomentFilter name="since" label={say('From', 'Desde')} />
        <MomentFilter name="until" label={say('Until', 'Hasta')} />
      </div>
      <div className="card stack">
        <ListTable list={list} columns={columns(!realm)} keyOf={({ id }) => id} empty={empty} />
      </div>
    </Page>
  );
}

function columns(namesTenants: boolean): Column<AuditEntry>[] {
  const tenant: Column<AuditEntry> = [say('Tenant', 'Cliente'), (entry) => <Tenant entry={entry} />];
  return [
    [say('When', 'Cuándo'), ({ occurred_at }) => <When time={occurred_at} exact />],
    [
      say('Who', 'Quién'),
      (entry) => (
        <>
          <bdi>{actorName(entry)}</bdi>
          <small>{actorStanding(entry)}</small>
        </>
      ),
    ],
    ...(namesTenants ? [tenant] : []),
    [say('What', 'Qué'), (entry) => <Deed entry={entry} />, 'wide'],
  ];
}

function Tenant({ entry: { tenant_id, environment } }: { entry: AuditEntry }): ReactNode {
  return (
    <>
      {tenant_id ?? '–'}
      {environment && (
        <small>{environment === 'live' ? say('Live', 'Producción') : say('Test', 'Pruebas')}</small>
      )}
    </>
  );
}

function Deed({ entry }: { entry: AuditEntry }): ReactNode {
  return (
    <>
      {allActions()[entry.action] ?? entry.action}
      {entry.target && !entry.action.startsWith('tenant.') && (
        <small>
          <Target entry={entry} id={entry.target} />
        </small>
      )}
      {detailLines(entry).map((line) => (
        <small key={line}>{line}</small>
      ))}
    </>
  );
}

function Target({ entry, id }: { entry: AuditEntry; id: string }): ReactNode {
  const { realm } = useSession();
  const { tenant_id: tenantId, environment } = entry;
  const to = pageOf(entry, id);
  if (!to || !tenantId || !environment) return id;
  if (realm) return <Link to={to}>{id}</Link>;
  return (
    <RealmLink realm={{ tenantId, environment }} to={to}>
      {id}
    </RealmLink>
  );
}

/** The page of an entry's target, if it has one. */
function pageOf({ action }: AuditEntry, id: string): string | undefined {
  if (action === 'endpoint.deleted') return undefined;
  if (action.startsWith('endpoint.')) return path`/endpoints/${id}`;
  if (action.startsWith('delivery.')) return path`/deliveries/${id}`;
  const isSearchable = ['event.read', 'feed.read', 'subject.read', 'receipts.read'].includes(action);
  return isSearchable ? withParams('/deliveries', { search: id }) : undefined;
}
