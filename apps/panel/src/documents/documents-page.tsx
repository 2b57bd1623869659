import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import { documentIn } from '../parts/taxpayer';
import { say } from '../language/language';
import { SearchForm } from '../parts/form';
import { Page } from '../parts/page';
import { Document } from './document';
import { DocumentsTable } from './documents-table';

export function DocumentsPage(): ReactNode {
  const [params, setParams] = useSearchParams();
  const named = documentIn(params);
  if (named) return <Document {...named} />;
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
      <DocumentsTable />
    </Page>
  );
}
