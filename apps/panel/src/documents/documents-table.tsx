import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { type Schemas, withParams } from '../api/client';
import { useList } from '../api/queries';
import { taxpayerColumns } from '../parts/taxpayer';
import { say } from '../language/language';
import { type Column, ListTable } from '../parts/table';
import { When } from '../parts/values';
import { useSession } from '../session/session';

type Listed = Schemas['SubjectView'];

/** Every document, or those that have one subject. */
export function DocumentsTable({ subject }: { subject?: string }): ReactNode {
  const { realm } = useSession();
  const list = useList<Listed>('/v1/subjects', { subject });
  const taxpayer = taxpayerColumns(list.data);
  // Among copies, a partner's own document is named by the partner's own id.
  const own = subject || taxpayer.length > 0 ? realm?.tenantId : undefined;
  const columns: Column<Listed>[] = [
    [
      say('Document', 'Documento'),
      ({ subject, origin_tenant_id }) => (
        <Link to={withParams('/documents', { subject, origin_tenant_id: origin_tenant_id ?? own })}>
          {subject}
        </Link>
      ),
      'wide',
    ],
    ...taxpayer,
    [say('Latest event', 'Último evento'), ({ type }) => <span className="type">{type}</span>],
    [say('Occurred', 'Ocurrió'), ({ occurred_at }) => <When time={occurred_at} />, 'number'],
  ];
  return (
    <div className="card stack">
      <ListTable
        list={list}
        columns={columns}
        keyOf={({ subject, origin_tenant_id }) => `${origin_tenant_id ?? ''}/${subject}`}
        empty={<p>{say('No documents yet.', 'Aún no hay documentos.')}</p>}
      />
    </div>
  );
}
