import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'react-router';
import { type Schemas, withParams } from '../api/client';
import { useList } from '../api/queries';
import { say } from '../language/language';
import { SearchForm } from '../parts/form';
import { Page } from '../parts/page';
import { type Column, ListTable } from '../parts/table';
import { When } from '../parts/values';
import { Document } from './document';

type State = Schemas['SubjectView'];

export function DocumentsPage(): ReactNode {
  const [params, setParams] = useSearchParams();
  const subject = params.get('subject');
  if (subject) return <Document subject={subject} />;
  return (
    <Page
      title={say('Documents', 'Documentos')}
      lead={say('The latest event of each document.', 'El último evento de cada documento.')}
    >
      <SearchForm
        label={say("A document's id", 'Id de un documento')}
        value=""
        onSearch={(text) => setParams({ subject: text })}
      />
      <div className="card stack">
        <States />
      </div>
    </Page>
  );
}

function States(): ReactNode {
  const columns: Column<State>[] = [
    [
      say('Document', 'Documento'),
      ({ subject }) => <Link to={withParams('/documents', { subject })}>{subject}</Link>,
      'wide',
    ],
    [say('Latest event', 'Último evento'), ({ type }) => <span className="type">{type}</span>],
    [say('Occurred', 'Ocurrió'), ({ occurred_at }) => <When time={occurred_at} />, 'number'],
  ];
  return (
    <ListTable
      list={useList<State>('/v1/subjects')}
      columns={columns}
      keyOf={({ subject }) => subject}
      empty={<p>{say('No documents yet.', 'Aún no hay documentos.')}</p>}
    />
  );
}
