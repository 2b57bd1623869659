import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Delivery } from '../api/client';
import { useEndpoints } from '../api/queries';
import { DocumentLink } from './document-link';
import { say } from '../language/language';
import { nameOf } from '../parts/endpoint-name';
import { type Column, ListTable } from '../parts/table';
import { Badge, When } from '../parts/values';
import { taxpayerColumns } from '../parts/taxpayer';
import { useWayBack } from './way-back';

export function StatusBadge({ delivery }: { delivery: Delivery }): ReactNode {
  const { status, attempt_count, delivered_at } = delivery;
  if (status === 'delivered') return <Badge tone="good">{say('Delivered', 'Entregada')}</Badge>;
  if (delivered_at)
    return (
      <span className="row">
        <Badge tone="good">{say('Delivered', 'Entregada')}</Badge>
        <When time={delivered_at} exact />
        <Badge tone="warn">
          {status === 'failed' ? say('Resend failed', 'Falló el reenvío') : say('Resending', 'Reenviando')}
        </Badge>
      </span>
    );
  if (status === 'failed') return <Badge tone="bad">{say('Failed', 'Fallida')}</Badge>;
  return attempt_count > 0 ? (
    <Badge tone="warn">{say('Retrying', 'Reintentando')}</Badge>
  ) : (
    <Badge tone="plain">{say('Pending', 'Pendiente')}</Badge>
  );
}

/** Links to an endpoint by its name. A deleted endpoint is shown by its id, which is all that is left of it. */
export function EndpointLink({ id }: { id: string }): ReactNode {
  const endpoint = useEndpoints().data?.find((each) => each.id === id);
  return endpoint ? (
    <Link className="subtle name" to={`/endpoints/${id}`}>
      {nameOf(endpoint)}
    </Link>
  ) : (
    <span className="name">{id}</span>
  );
}

interface Props {
  readonly list: UseInfiniteQueryResult<Delivery[]>;
  readonly empty: ReactNode;
  readonly ofOneEndpoint?: boolean;
}

export function DeliveriesTable({ list, empty, ofOneEndpoint }: Props): ReactNode {
  const state = useWayBack();
  const endpoint: Column<Delivery> = ['Endpoint', ({ endpoint_id }) => <EndpointLink id={endpoint_id} />];
  const columns: Column<Delivery>[] = [
    [
      say('Event', 'Evento'),
      ({ id, type }) => (
        <Link className="type" to={`/deliveries/${id}`} state={state}>
          {type}
        </Link>
      ),
      'wide',
    ],
    [say('Status', 'Estado'), (delivery) => <StatusBadge delivery={delivery} />],
    [
      say('Document', 'Documento'),
      ({ subject, origin_tenant_id }) =>
        subject ? <DocumentLink subject={subject} origin_tenant_id={origin_tenant_id} /> : '–',
    ],
    ...taxpayerColumns(list.data),
    ...(ofOneEndpoint ? [] : [endpoint]),
    [say('Attempts', 'Intentos'), ({ attempt_count }) => attempt_count, 'number'],
    [say('Created', 'Creada'), ({ created_at }) => <When time={created_at} />, 'number'],
  ];
  return <ListTable list={list} columns={columns} keyOf={({ id }) => id} empty={empty} />;
}
