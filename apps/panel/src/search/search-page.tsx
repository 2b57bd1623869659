import { type ReactNode, useEffect } from 'react';
import { useSearchParams } from 'react-router';
import { addressOf } from '../address/address';
import { path, type Schemas, withParams } from '../api/client';
import { useRead } from '../api/queries';
import { keyOfMatch } from '../deliveries/use-matches';
import { say } from '../language/language';
import { Page } from '../parts/page';
import { Loaded, Notice } from '../parts/states';
import { type Column, Table } from '../parts/table';
import { environmentName } from '../session/doorway';

type Match = Schemas['MatchView'];

const KINDS: Record<Match['kind'], [en: string, es: string]> = {
  tenant: ['Tenant', 'Cliente'],
  subject: ['Document', 'Documento'],
  event: ['Event', 'Evento'],
  delivery: ['Delivery', 'Entrega'],
};

/** The address of a match's own page. A tenant opens in its live environment. */
function addressOfMatch(match: Match): string {
  const { kind, id, tenant_id, environment, origin_tenant_id } = match;
  const pages = {
    tenant: '/',
    subject: withParams('/documents', { subject: id, origin_tenant_id }),
    event: withParams('/deliveries', { search: id, as: keyOfMatch(match) }),
    delivery: path`/deliveries/${id}`,
  };
  return addressOf({ tenantId: tenant_id, environment: environment ?? 'live' }, pages[kind]);
}

export function SearchPage(): ReactNode {
  const [params] = useSearchParams();
  const text = params.get('q')?.trim() ?? '';
  const query = useRead<Schemas['MatchList']>(
    text !== '' && withParams('/v1/search', { q: text }),
    () => false,
  );
  const [only, ...others] = query.isFetchedAfterMount && !query.error ? (query.data?.data ?? []) : [];
  const destination = only && others.length === 0 ? addressOfMatch(only) : undefined;
  // The match takes this page's place in the history. Otherwise Back would come here, and be sent forward again.
  useEffect(() => {
    if (destination) location.replace(destination);
  }, [destination]);

  return (
    <Page
      title={say('Search results', 'Resultados de la búsqueda')}
      lead={say(
        "Search by words of a company's name, or by the whole id of a document, event or delivery.",
        'Busca por palabras del nombre de una empresa, o por el id completo de un documento, un evento o una entrega.',
      )}
    >
      {text !== '' && <Loaded query={query}>{(found) => <Matches {...found} />}</Loaded>}
    </Page>
  );
}

function Matches({ data, has_more }: Schemas['MatchList']): ReactNode {
  const columns: Column<Match>[] = [
    [
      say('Tenant', 'Cliente'),
      (match) => <a href={addressOfMatch(match)}>{match.tenant_name || match.tenant_id}</a>,
      'wide',
    ],
    [say('Found', 'Encontrado'), ({ kind }) => say(...KINDS[kind])],
    ['Id', ({ id }) => <code>{id}</code>],
    [
      say('Environment', 'Entorno'),
      ({ environment }) => (environment ? environmentName({ environment }) : '—'),
    ],
  ];
  const empty = (
    <>
      <p>{say('Nothing matches in any tenant.', 'No hay coincidencias en ningún cliente.')}</p>
      <p>
        {say(
          "A document's id must be whole, with its capitals and hyphens.",
          'El id de un documento debe ir completo, con sus mayúsculas y sus guiones.',
        )}
      </p>
      <small>
        {say(
          "Events and deliveries that were purged or archived are not searched. Their document is still found by its own id, and its page offers the archive's evidence.",
          'No se busca en los eventos ni en las entregas ya purgados o archivados. Su documento sí se encuentra por su propio id, y su página ofrece la evidencia archivada.',
        )}
      </small>
    </>
  );
  return (
    <>
      {has_more && (
        <Notice tone="warn">
          {say(
            'There are more matches than these. Give more of the name or, for an id that many tenants use, open the tenant and search its deliveries.',
            'Hay más coincidencias que estas. Escribe más del nombre o, si muchos clientes usan ese id, abre el cliente y busca en sus entregas.',
          )}
        </Notice>
      )}
      <div className="card stack">
        <Table rows={data} columns={columns} keyOf={addressOfMatch} empty={empty} />
      </div>
    </>
  );
}
